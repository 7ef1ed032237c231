//! The variables that no page defines: those of the environment, of Java and of `plugins.properties`.

use std::collections::HashMap;
use std::env;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use java_properties::{LineContent, PropertiesIter};
use percent_encoding::percent_decode_str;

use super::source::{Problem, Source, Span};

/// A variable's wiki text, and where it was given.
#[derive(Clone, Debug)]
pub struct Value {
    pub text: Arc<str>,
    pub span: Option<Span>,
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value { text: text.replace('\r', "").into(), span: None }
    }
}

#[derive(Debug, Default)]
pub struct Settings {
    /// The folder that holds the wiki's root.
    folder: PathBuf,
    values: HashMap<String, Value>,
}

impl Settings {
    pub fn read(folder: &Path, root: &Path) -> Result<Settings, Problem> {
        let mut values = read_properties(&folder.join("plugins.properties"))?;
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let root_name = root.file_name().unwrap_or_default().to_string_lossy();
        let port = values.get("Port").map_or("9123".into(), |port| port.text.to_string());
        let from_environment =
            [("user.home", "HOME"), ("user.name", "USER"), ("java.class.path", "FITNESSE_JAR")];
        let built_in = [
            ("FITNESSE_ROOTPATH", "."),
            ("FITNESSE_PORT", &port),
            ("FITNESSE_VERSION", "v20251025"),
            ("FitNesseRoot", &root_name),
            ("RootPath", "."),
            ("Port", &port),
            ("user.dir", &text(&path::absolute(folder).unwrap_or_default())),
            ("java.io.tmpdir", &text(&env::temp_dir())),
            ("file.separator", "/"),
            ("path.separator", ":"),
            ("line.separator", "\n"),
        ];
        values.extend(built_in.map(|(name, value)| (name.into(), value.into())));
        values.entry("ContextRoot".into()).or_insert("/".into());
        let borrowed = from_environment
            .into_iter()
            .filter_map(|(name, key)| Some((name.into(), env::var_os(key)?)));
        for (name, value) in borrowed.chain(env::vars_os()) {
            values.insert(name.to_string_lossy().into(), Value::from(&*value.to_string_lossy()));
        }
        Ok(Settings { folder: folder.into(), values })
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    /// Where a symbolic link leads, given what follows its `file:`.
    pub fn linked_file(&self, address: &str) -> Option<PathBuf> {
        let name =
            address.split_once("${").and_then(|(_, rest)| rest.rsplit_once('}')).map(|it| it.0);
        let address = match name.and_then(|name| Some((name, self.get(name)?))) {
            Some((name, value)) => address.replace(&format!("${{{name}}}"), &value.text),
            None => address.into(),
        };
        // `file://name/…` names no host: FitNesse reads it as a path from the wiki's folder.
        let path = address.strip_prefix("//").unwrap_or(&address);
        let file = self.folder.join(&*percent_decode_str(path).decode_utf8_lossy());
        file.parent()?.exists().then_some(file)
    }
}

fn read_properties(file: &Path) -> Result<HashMap<String, Value>, Problem> {
    let mut values = HashMap::new();
    if !file.exists() {
        return Ok(values);
    }
    let source = Source::read(file)?.0;
    let bytes = std::fs::read(file).map_err(|error| Problem::unreadable(file, error))?;
    let lines: Vec<_> = source.text.split('\n').collect();
    // Java reads these files as Latin-1, as the library does.
    for line in PropertiesIter::new(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)) {
        let line = line.map_err(|error| Problem::unreadable(file, error))?;
        if let LineContent::KVPair(name, value) = line.content() {
            let span = lines.get(line.line_number() - 1).map(|text| {
                let start = text.as_ptr().addr() - source.text.as_ptr().addr();
                Span::new(&source, start..start + text.len())
            });
            values.insert(name.clone(), Value { span, ..Value::from(value.as_str()) });
        }
    }
    Ok(values)
}
