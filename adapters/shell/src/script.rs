//! A fixture's file.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::fault::Fault;
use crate::source_text::{functions, only_defines_functions};

const BOM: &[u8] = "\u{feff}".as_bytes();

pub const CONSTRUCTOR: &str = "new";

/// Where bash reads a script that had to be cleaned first.
pub const CLEAN_COPY: &str = "/dev/fd/251";

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub class: String,
    pub path: PathBuf,
}

#[derive(PartialEq)]
pub struct Source {
    /// Without a byte order mark or CRLF line ends, neither of which bash can read.
    pub clean: Vec<u8>,
    pub was_clean: bool,
}

impl Script {
    pub fn read(&self) -> Result<Source, Fault> {
        let path = self.path.display();
        let saved = fs::read(&self.path)
            .map_err(|error| Fault::new(format!("Could not read {path}: {error}.")))?;
        if saved.starts_with(b"\xff\xfe") || saved.starts_with(b"\xfe\xff") {
            return Err(Fault::new(format!("{path} is UTF-16 text. Save it as UTF-8.")));
        }
        let clean = clean(&saved);
        let source = Source { was_clean: clean.len() == saved.len(), clean };
        if !source.was_clean && source.mentions("BASH_SOURCE") {
            return Err(self.refuse_unclean("and BASH_SOURCE would be wrong in a cleaned copy"));
        }
        if functions(&String::from_utf8_lossy(&source.clean)).any(|name| name == "builtin") {
            return Err(Fault::new(format!(
                "{path} has a function named builtin, the one name that is reserved. Rename it."
            )));
        }
        Ok(source)
    }

    pub fn refuse_unclean(&self, why: &str) -> Fault {
        Fault::new(format!(
            "{} has CRLF line ends or a byte order mark (BOM), {why}. Save it with LF and no BOM.",
            self.path.display()
        ))
    }

    pub fn with_real_path(&self, text: &str) -> String {
        text.replace(CLEAN_COPY, &self.path.to_string_lossy())
    }

    /// Loading a file runs it, so a survey leaves alone what may be a program, such as `deploy.sh`.
    pub fn looks_like_a_fixture(&self) -> bool {
        let Ok(source) = self.read() else { return true };
        let is_executable =
            fs::metadata(&self.path).is_ok_and(|file| file.permissions().mode() & 0o111 != 0);
        let has_functions = functions(&String::from_utf8_lossy(&source.clean)).next().is_some();
        source.mentions("slim_") || (has_functions && !is_executable)
    }
}

impl Source {
    /// Whether a fixture could not tell if it were loaded later, perhaps from a copy.
    pub fn can_wait(&self) -> bool {
        str::from_utf8(&self.clean).is_ok_and(only_defines_functions)
            && !self.mentions("BASH_SOURCE")
    }

    fn mentions(&self, word: &str) -> bool {
        self.clean.windows(word.len()).any(|window| window == word.as_bytes())
    }
}

fn clean(saved: &[u8]) -> Vec<u8> {
    let lines = saved.strip_prefix(BOM).unwrap_or(saved).split_inclusive(|byte| *byte == b'\n');
    let pieces = lines.flat_map(|line| match line.strip_suffix(b"\r\n") {
        Some(content) => [content, b"\n"],
        None => [line, b""],
    });
    pieces.collect::<Vec<_>>().concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_keeps_a_carriage_return_that_ends_no_line() {
        assert_eq!(clean("\u{feff}a\r\nb='\r'\n\r\nc".as_bytes()), b"a\nb='\r'\n\nc");
    }
}
