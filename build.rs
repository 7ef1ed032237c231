//! Lists the adapters' files for `include_bytes!`, and fingerprints them to name their cache folder.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for language in ["python", "perl"] {
        let root = Path::new("adapters").join(language).join("src");
        println!("cargo::rerun-if-changed={}", root.display());
        let mut hasher = DefaultHasher::new();
        let mut entries = String::new();
        for file in source_files(&root)? {
            let name = file.strip_prefix(&root).expect("the file is under its root");
            (name, fs::read(&file)?).hash(&mut hasher);
            let _ =
                writeln!(entries, "({name:?}, include_bytes!({:?})),", fs::canonicalize(&file)?);
        }
        let folder = format!("{language}-{:016x}", hasher.finish());
        fs::write(
            out.join(format!("{language}.rs")),
            format!("Embedded {{ folder: {folder:?}, files: &[{entries}] }}"),
        )?;
    }
    Ok(())
}

fn source_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(source_files(&path)?);
        } else if path
            .extension()
            .is_some_and(|extension| ["py", "pl", "pm"].iter().any(|known| extension == *known))
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
