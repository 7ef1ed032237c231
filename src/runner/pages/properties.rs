//! A page's properties, from its name, its front matter or its `properties.xml`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::source::{Problem, Source, Span};

/// Those that decide what runs. They are read in any letter case, which FitNesse does not do.
const DECIDING: [&str; 5] = ["Test", "Suite", "Prune", "Suites", "SymbolicLinks"];

#[derive(Debug, Default)]
pub struct Properties {
    values: BTreeMap<String, String>,
    /// The name and target of each symbolic link.
    pub links: BTreeMap<String, String>,
}

impl Properties {
    pub fn of_kind(kind: Option<&str>) -> Properties {
        let values = kind.into_iter().map(|kind| (kind.into(), String::new())).collect();
        Properties { values, ..Properties::default() }
    }

    pub fn from_name(name: &str) -> Properties {
        let begins_or_ends = |word| name.starts_with(word) || name.ends_with(word);
        let is_set_up = ["SuiteSetUp", "SuiteTearDown"].contains(&name);
        let is_suite = begins_or_ends("Suite") && !is_set_up || name.ends_with("Examples");
        let is_example = name.starts_with("Example") && !name.starts_with("Examples")
            || name.ends_with("Example");
        let test = (begins_or_ends("Test") || is_example).then_some("Test");
        Properties::of_kind(if is_suite { Some("Suite") } else { test })
    }

    pub fn from_xml(source: &Arc<Source>) -> Result<Properties, Problem> {
        let document = roxmltree::Document::parse(&source.text)
            .map_err(|error| Problem::unreadable(&source.path, error))?;
        let entries = |parent: roxmltree::Node| {
            let entry = |node: roxmltree::Node| {
                let value = node.attribute("value").or(node.text()).unwrap_or_default();
                (node.tag_name().name().to_owned(), value.trim().to_owned())
            };
            parent.children().filter(roxmltree::Node::is_element).map(entry).collect()
        };
        let root = document.root_element();
        let links = root.children().rfind(|node| node.has_tag_name("SymbolicLinks"));
        Ok(Properties { values: entries(root), links: links.map(entries).unwrap_or_default() })
    }

    /// Adds what any front matter says, and gives the offset of the text that follows it.
    pub fn add_front_matter(
        &mut self,
        source: &Arc<Source>,
        doubts: &mut Vec<Problem>,
    ) -> Result<usize, Problem> {
        let Some((lines, end)) = front_matter(&source.text) else {
            if !self.has("Test") && source.text.split_whitespace().take(2).eq(["---", "Test"]) {
                let message = "FitNesse would not run this page: its front matter must start the file, between two lines of exactly `---`";
                return Err(Problem::new(message, Span::new(source, 0..0)));
            }
            return Ok(0);
        };
        let mut is_in_links = false;
        for (offset, line) in lines {
            let (key, value) =
                line.trim_start().split_once([':', ' ', '\t']).unwrap_or((line.trim(), ""));
            let value = value.trim_start_matches([':', ' ', '\t']).trim_end();
            if key.is_empty() || line.starts_with(char::is_whitespace) {
                self.links
                    .extend((is_in_links && !key.is_empty()).then(|| (key.into(), value.into())));
                continue;
            }
            let spelt = DECIDING.into_iter().find(|it| it.eq_ignore_ascii_case(key)).unwrap_or(key);
            if spelt != key {
                let message = format!(
                    "FitNesse would not see `{key}`, and so would not run the same pages: write `{spelt}`"
                );
                doubts.push(Problem::new(message, Span::new(source, offset..offset + key.len())));
            }
            is_in_links = spelt == "SymbolicLinks";
            let says = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
            if !["Test", "Suite"].contains(&spelt)
                || value.is_empty()
                || says(["y", "yes", "t", "true", "1"])
            {
                self.values.insert(spelt.into(), value.into());
            } else if says(["n", "no", "f", "false", "0"]) {
                self.values.remove(spelt);
            }
        }
        Ok(end)
    }

    pub fn has(&self, key: &str) -> bool {
        self.values.contains_key(key)
    }

    /// Empty if it is not there.
    pub fn get(&self, key: &str) -> &str {
        self.values.get(key).map_or("", String::as_str)
    }
}

/// Its lines with their offsets, and the offset of its end.
fn front_matter(text: &str) -> Option<(Vec<(usize, &str)>, usize)> {
    let mut offset = "---\n".len();
    let mut lines = Vec::new();
    for line in text.strip_prefix("---\n")?.split('\n') {
        if line == "---" {
            return Some((lines, text.len().min(offset + "---\n".len())));
        } else if line.trim_start().starts_with(':') {
            return None;
        }
        lines.push((offset, line));
        offset += line.len() + 1;
    }
    None
}
