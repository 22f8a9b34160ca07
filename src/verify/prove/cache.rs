//! Remembers between runs which queries are unsatisfiable, and on which the solvers gave up.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use sha2::{Digest, Sha256};

const HEADER: &str = "eggsel proof cache, version 1";

/// A digest of each query together with its outcome.
#[derive(Default)]
pub struct Cache {
    entries: Mutex<BTreeSet<String>>,
    /// Gets each entry at once, so that an interrupted run loses nothing.
    file: Option<File>,
}

impl Cache {
    /// Reads the cache at `path`. A file that is missing or has another version is started anew.
    pub fn open(path: &Path) -> std::io::Result<Self> {
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        let text = std::fs::read_to_string(path).unwrap_or_default();
        let known = text.strip_prefix(HEADER);
        if known.is_none() {
            std::fs::write(path, format!("{HEADER}\n"))?;
        }
        let entries = known.unwrap_or("").split_whitespace().map(str::to_owned).collect();
        Ok(Self { entries: Mutex::new(entries), file: Some(File::options().append(true).open(path)?) })
    }

    pub fn has(&self, outcome: &str, query: &str) -> bool {
        self.entries.lock().expect("no holder panics").contains(&digest(outcome, query))
    }

    pub fn add(&self, outcome: &str, query: &str) {
        let entry = digest(outcome, query);
        // An answer that cannot be saved is only asked for again.
        _ = self.file.as_ref().map(|mut file| file.write_all(format!("{entry}\n").as_bytes()));
        self.entries.lock().expect("no holder panics").insert(entry);
    }
}

fn digest(outcome: &str, query: &str) -> String {
    let bytes = Sha256::new().chain_update(outcome).chain_update("\n").chain_update(query).finalize();
    bytes[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
