//! Folders that last until we exit, even of a signal.

use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

static FOLDERS: Mutex<Vec<TempDir>> = Mutex::new(Vec::new());

pub fn keep_until_exit(folder: TempDir) {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
}

pub fn remove_all() {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).clear();
}
