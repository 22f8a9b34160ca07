//! Remembers between runs which queries are unsatisfiable, and on which the solvers gave up.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use sha2::{Digest, Sha256};

const HEADER: &str = "eggsel proof cache, version 1";

/// A digest of each query together with its outcome.
#[derive(Default)]
pub struct Cache(Mutex<BTreeSet<String>>);

impl Cache {
    /// Reads the cache at `path`. A file that is missing or has another version gives an empty one.
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        Self(Mutex::new(
            text.strip_prefix(HEADER).unwrap_or("").split_whitespace().map(str::to_owned).collect(),
        ))
    }

    /// Replaces the file at `path` atomically.
    pub fn write(&self, path: &Path) -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        let entries = self.0.lock().expect("no holder panics");
        let text = entries.iter().fold(format!("{HEADER}\n"), |text, entry| text + entry + "\n");
        file.write_all(text.as_bytes())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    }

    pub fn has(&self, outcome: &str, query: &str) -> bool {
        self.0.lock().expect("no holder panics").contains(&digest(outcome, query))
    }

    pub fn add(&self, outcome: &str, query: &str) {
        self.0.lock().expect("no holder panics").insert(digest(outcome, query));
    }
}

fn digest(outcome: &str, query: &str) -> String {
    let bytes = Sha256::new().chain_update(outcome).chain_update("\n").chain_update(query).finalize();
    bytes[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
