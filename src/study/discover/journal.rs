//! Remembers the searches that are done, so that an interrupted run can go on.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::search::Found;
use crate::compile::{cannot_write, write_file};
use crate::error::{Error, Result};

const HEADER: &str = "eggsel discover journal, version 1\n";

/// A digest of a window, and of all else that decides what its search finds.
pub type Key = [u8; 16];

/// A line of JSON for each search.
#[derive(Default)]
pub struct Journal {
    file: Option<(PathBuf, Mutex<fs::File>)>,
    pub known: FxHashMap<Key, Option<Found>>,
}

pub fn key(of: &impl serde::Serialize) -> Key {
    let digest = Sha256::digest(serde_json::to_vec(of).expect("keys are plain data"));
    std::array::from_fn(|index| digest[index])
}

impl Journal {
    pub fn open(path: &Path) -> Result<Self> {
        let text = if path.exists() {
            fs::read(path).map_err(|error| cannot_write(path, &error))?
        } else {
            HEADER.into()
        };
        let Some(lines) = text.strip_prefix(HEADER.as_bytes()) else {
            return Err(Error::invalid(format!(
                "{} is in the way, and is no journal of this version",
                path.display()
            ))
            .help("move it, or write to another file"));
        };
        // An interrupted run may have left half a line.
        let whole = &lines[..lines.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)];
        let known =
            whole.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
        write_file(path, &format!("{HEADER}{}", String::from_utf8_lossy(whole)))?;
        let file = fs::File::options().append(true).open(path).map_err(|error| cannot_write(path, &error))?;
        Ok(Self { file: Some((path.to_owned(), Mutex::new(file))), known })
    }

    pub fn append(&self, key: Key, found: Option<&Found>) -> Result<()> {
        let Some((path, file)) = &self.file else { return Ok(()) };
        let line = serde_json::to_string(&(key, found)).expect("a sequence is plain data") + "\n";
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).map_err(|error| cannot_write(path, &error))
    }

    /// Whether it holds no search, of this run or an earlier one.
    pub fn is_empty(&self) -> bool {
        self.file
            .as_ref()
            .is_none_or(|(path, _)| fs::metadata(path).is_ok_and(|file| file.len() == HEADER.len() as u64))
    }

    /// Call it once the result is safe.
    pub fn remove(self) -> Result<()> {
        self.file
            .map_or(Ok(()), |(path, _)| fs::remove_file(&path).map_err(|error| cannot_write(&path, &error)))
    }
}
