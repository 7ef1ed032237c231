//! A fixture's file.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use bridge_protocol::Text;

use crate::fault::Fault;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// Where bash reads a script that had to be cleaned first.
pub const CLEAN_COPY: &str = "/dev/fd/251";

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub class: String,
    pub path: PathBuf,
}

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
            return Err(Fault::new(format!(
                "{path} has CRLF line ends or a byte order mark (BOM), so bash could read only a \
                 copy, in which BASH_SOURCE would be wrong. Save it with LF and no BOM."
            )));
        }
        Ok(source)
    }

    pub fn with_real_path(&self, text: &str) -> String {
        text.replace(CLEAN_COPY, &self.path.to_string_lossy())
    }

    /// Loading a file runs it, so a survey leaves alone what may be a program, such as `deploy.sh`.
    pub fn looks_like_a_fixture(&self) -> bool {
        let Ok(source) = self.read() else { return true };
        let is_executable =
            fs::metadata(&self.path).is_ok_and(|file| file.permissions().mode() & 0o111 != 0);
        let has_functions = source.mentions("()") || source.mentions("function ");
        source.mentions("slim_") || (has_functions && !is_executable)
    }
}

impl Source {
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

/// The first line of the comment that opens a file.
pub fn opening_comment(source: &str) -> Option<Text> {
    first_prose(source.lines().take_while(|line| line.starts_with('#') || line.trim().is_empty()))
}

/// The first line of the comment just above a line, which counts from 1.
pub fn comment_above(source: &str, line: usize) -> Option<Text> {
    let above: Vec<_> = source.lines().take(line.saturating_sub(1)).collect();
    let comment = above.rsplit(|line| !line.trim_start().starts_with('#')).next()?;
    first_prose(comment.iter().copied())
}

fn first_prose<'a>(comment: impl Iterator<Item = &'a str>) -> Option<Text> {
    comment
        .filter(|line| !line.starts_with("#!"))
        .map(|line| line.trim().trim_start_matches('#').trim())
        .find(|text| !text.is_empty() && !text.starts_with("shellcheck "))
        .map(Text::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_keeps_a_carriage_return_that_ends_no_line() {
        assert_eq!(clean("\u{feff}a\r\nb='\r'\n\r\nc".as_bytes()), b"a\nb='\r'\n\nc");
    }

    #[test]
    fn comments_give_doc_lines() {
        let source = "#!/bin/bash\n# shellcheck disable=SC2034\n# A cart.\n\n# Adds.\n# More.\nadd() { :; }\nsum() { :; }";
        assert_eq!(opening_comment(source), Some("A cart.".into()));
        assert_eq!(comment_above(source, 7), Some("Adds.".into()));
        assert_eq!(comment_above(source, 8), None);
    }
}
