//! The pictures under the wiki's `files` folder that pages refer to. Each is embedded once.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::runner::report::text::markup;

const MAX_IMAGE_BYTES: u64 = 20 << 20;

pub struct Images {
    folder: Option<PathBuf>,
    reference: Regex,
    /// Each with its media type.
    files: IndexMap<PathBuf, String>,
}

impl Images {
    pub fn new(root: &Path) -> Images {
        let reference = r#"\bfiles/([^"'<>\n]+?\.((?i)png|jpe?g|gif|webp|svg))\b"#;
        Images {
            folder: root.join("files").canonicalize().ok(),
            reference: Regex::new(reference).expect("a valid pattern"),
            files: IndexMap::new(),
        }
    }

    /// An element for each picture that the text names.
    pub fn named_in(&mut self, text: &str) -> String {
        let mut elements = String::new();
        let Some(folder) = &self.folder else { return elements };
        for (_, [name, extension]) in self.reference.captures_iter(text).map(|it| it.extract()) {
            let file = folder.join(&*percent_decode_str(name).decode_utf8_lossy()).canonicalize();
            let fits = |file: &PathBuf| {
                file.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_IMAGE_BYTES)
            };
            let Some(file) = file.ok().filter(|file| file.starts_with(folder) && fits(file)) else {
                continue;
            };
            let kind = extension.to_lowercase().replace("jpg", "jpeg").replace("svg", "svg+xml");
            let element = format!(
                r#"<img class="image-{}" alt="{}">"#,
                self.files.insert_full(file, kind).0,
                markup(name)
            );
            // A link around a picture names it twice.
            if !elements.ends_with(&element) {
                elements += &element;
            }
        }
        elements
    }

    pub fn write_styles(&self, out: &mut impl Write) -> io::Result<()> {
        for (number, (file, kind)) in self.files.iter().enumerate() {
            let data = BASE64_STANDARD.encode(fs::read(file).unwrap_or_default());
            writeln!(
                out,
                "<style>.image-{number}{{content:url(data:image/{kind};base64,{data})}}</style>"
            )?;
        }
        Ok(())
    }
}
