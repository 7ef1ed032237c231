//! Unpacks the adapters that are built into the binary.
//!
//! They go to the user's cache folder, where an interpreter can keep its bytecode between runs. If there is
//! none that only this user can change, they go to a private temporary folder for this run.

use std::borrow::Cow;
use std::env;
use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::unistd::geteuid;
use tempfile::TempDir;

use crate::process::temporary;
use crate::server::worker::fingerprint;

/// What interpreters load. An adapter in Rust is compiled in instead.
#[derive(rust_embed::Embed)]
#[folder = "adapters"]
#[include = "*/src/*"]
#[exclude = "*/__pycache__/*"]
#[exclude = "*.rs"]
struct Sources;

/// The folder that holds the files of `adapters/KEY/src`.
pub fn folder_of(key: &str) -> io::Result<PathBuf> {
    let adapter = Embedded::new(key);
    adapter.unpack_to_cache().or_else(|_| {
        let copy = adapter.write_copy(&env::temp_dir()).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => {
                io::Error::other("its files are larger than `ulimit -f` allows, so raise that")
            }
            _ => error,
        })?;
        let folder = copy.path().to_owned();
        temporary::keep_until_exit(copy);
        Ok(folder)
    })
}

struct Embedded {
    /// Unique to these contents.
    folder: String,
    files: Vec<(String, Cow<'static, [u8]>)>,
}

impl Embedded {
    fn new(key: &str) -> Self {
        let (prefix, mut files, mut hashes) = (format!("{key}/src/"), Vec::new(), Vec::new());
        for path in Sources::iter() {
            if let Some((name, file)) = path.strip_prefix(&prefix).zip(Sources::get(&path)) {
                hashes.push(fingerprint((name, file.metadata.sha256_hash())));
                files.push((name.to_owned(), file.data));
            }
        }
        Embedded { folder: format!("{key}-{:016x}", fingerprint(hashes)), files }
    }

    fn unpack_to_cache(&self) -> io::Result<PathBuf> {
        let cache = private_cache()?;
        let folder = cache.join(&self.folder);
        let existed = folder.exists();
        if existed && self.is_whole_in(&folder) {
            return Ok(folder);
        }
        if existed {
            fs::remove_dir_all(&folder)?;
        }
        // Others may be unpacking too. A rename makes one whole copy win.
        let copy = self.write_copy(&cache)?;
        match fs::rename(copy.path(), &folder) {
            Err(error) if !self.is_whole_in(&folder) => Err(error),
            _ => Ok(folder),
        }
    }

    /// Cache cleaners delete file by file.
    fn is_whole_in(&self, folder: &Path) -> bool {
        self.files.iter().all(|(name, bytes)| {
            fs::metadata(folder.join(name)).is_ok_and(|file| file.len() == bytes.len() as u64)
        })
    }

    fn write_copy(&self, parent: &Path) -> io::Result<TempDir> {
        let copy = tempfile::Builder::new()
            .prefix("slim-bridge-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        for (name, bytes) in &self.files {
            let path = copy.path().join(name);
            create_private_folder(path.parent().unwrap_or(copy.path()))?;
            OpenOptions::new()
                .write(true)
                .create_new(true)
                .mode(0o600)
                .open(path)?
                .write_all(bytes)?;
        }
        Ok(copy)
    }
}

fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Whoever can rename a folder above ours could swap the code in it, so each of them is checked.
pub fn private_cache() -> io::Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = base
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .ok_or(io::ErrorKind::NotFound)?
        .join("slim-bridge");
    create_private_folder(&cache)?;
    let cache = cache.canonicalize()?;
    let user = geteuid().as_raw();
    for folder in cache.ancestors() {
        let status = fs::metadata(folder)?;
        // A group of the user's own number has, by convention, nobody else in it.
        let others_write = status.mode() & if status.gid() == user { 0o002 } else { 0o022 } != 0;
        let keeps_owners = status.mode() & 0o1000 != 0 && folder != cache;
        if ![0, user].contains(&status.uid()) || (others_write && !keeps_owners) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
    }
    Ok(cache)
}
