//! Finds the files that hold classes.

use std::fs;
use std::path::{Path, PathBuf};

use bridge_protocol::{ClassName, fold_name};

use crate::fault::Fault;
use crate::script::Script;

const EXTENSION: &str = ".sh";

/// Bounds a listing, should a path be a home folder or hold a loop of links.
const MAX_LISTED_FOLDERS: usize = 2000;
const MAX_LISTED_DEPTH: usize = 8;

pub struct Catalog(pub Vec<PathBuf>);

impl Catalog {
    pub fn find(&self, classes: &[ClassName]) -> Result<Option<Script>, Fault> {
        for ClassName { import, name } in classes {
            let parts = import.split(['.', '/']).chain(name.split(['.', '/']));
            let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
            for root in &self.0 {
                if let Some(path) = descend(root, &parts)? {
                    return Ok(Some(Script { class: parts.join("."), path }));
                }
            }
        }
        Ok(None)
    }

    pub fn all(&self) -> Vec<Script> {
        let mut scripts = Vec::new();
        let mut folders: Vec<_> = self.0.iter().map(|root| (root.clone(), String::new())).collect();
        for position in 0..MAX_LISTED_FOLDERS {
            let Some((folder, prefix)) = folders.get(position).cloned() else { break };
            for name in names_in(&folder) {
                let (path, stem) = (folder.join(&name), name.strip_suffix(EXTENSION));
                // A table could not spell a name with a dot in it.
                if stem.unwrap_or(&name).contains('.') {
                    continue;
                }
                if let Some(stem) = stem {
                    scripts.push(Script { class: prefix.clone() + &camel_case(stem), path });
                } else if path.is_dir() && prefix.matches('.').count() < MAX_LISTED_DEPTH {
                    folders.push((path, format!("{prefix}{name}.")));
                }
            }
        }
        scripts
    }
}

/// Names are only ever compared with a folder's entries, so none can lead out of it.
fn descend(folder: &Path, parts: &[&str]) -> Result<Option<PathBuf>, Fault> {
    let Some((part, rest)) = parts.split_first() else { return Ok(None) };
    let extension = if rest.is_empty() { EXTENSION } else { "" };
    let wanted = format!("{part}{extension}");
    let mut matches = names_in(folder);
    let folded = fold_name(part);
    matches.retain(|name| {
        // Folding drops dots, but `.git` and an editor's `.#cart.sh` are no classes.
        let name_in_lower_case = name.to_lowercase();
        let stem = name_in_lower_case.strip_suffix(extension).filter(|stem| !stem.contains('.'));
        stem.is_some_and(|stem| fold_name(stem) == folded)
            && folder.join(name).is_dir() != rest.is_empty()
    });
    let path = match &matches[..] {
        [] => return Ok(None),
        [only] => folder.join(only),
        several if several.contains(&wanted) => folder.join(wanted),
        several => {
            let (names, folder) = (several.join(" or "), folder.display());
            return Err(Fault::new(format!("{part} could be {names} in {folder}. Rename one.")));
        }
    };
    if rest.is_empty() { Ok(Some(path)) } else { descend(&path, rest) }
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.flat_map(|entry| entry.file_name().into_string()).collect();
    names.sort();
    names
}

fn camel_case(stem: &str) -> String {
    let words = stem.split(['_', '-']).map(str::chars);
    words
        .flat_map(|mut word| word.next().into_iter().flat_map(char::to_uppercase).chain(word))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_found_under_any_usual_spelling_of_its_file() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("shop")).unwrap();
        for file in ["shop/big_cart.sh", "shop/Till.sh", "a-b.sh", "a_b.sh", "outside.sh"] {
            fs::write(root.path().join(file), "").unwrap();
        }
        let find = |folder: &str, import: &str, name: &str| {
            let class = ClassName { import: import.into(), name: name.into() };
            let found = Catalog(vec![root.path().join(folder)]).find(&[class]);
            found.map(|script| Some(script?.path.file_name()?.to_str()?.to_owned()))
        };
        assert_eq!(find("", "shop", "BigCart").unwrap().unwrap(), "big_cart.sh");
        assert_eq!(find("", "", "Shop.Till").unwrap().unwrap(), "Till.sh");
        assert_eq!(find("", "", "a_b").unwrap().unwrap(), "a_b.sh");
        assert!(find("", "", "AB").unwrap_err().0.message.contains("a-b.sh or a_b.sh"));
        assert_eq!(find("shop", "", "../outside").unwrap(), None);

        let all = Catalog(vec![root.path().into()]).all();
        assert!(all.iter().any(|script| script.class == "shop.BigCart"), "{all:?}");
    }
}
