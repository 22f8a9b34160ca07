//! What the commands that work through many files share.

use std::fs;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Result};

/// A file to work on, and its name below the folder that it was found in.
pub struct Job {
    pub path: PathBuf,
    pub relative: Option<PathBuf>,
}

/// The files among `inputs`, and those in the folders among them.
pub fn jobs(inputs: &[PathBuf]) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for input in inputs {
        let before = jobs.len();
        collect(input, input, &mut jobs)?;
        if jobs.len() == before {
            return Err(Error::invalid(format!("{} holds no .mir, .ll or .bc file", input.display())));
        }
    }
    Ok(jobs)
}

/// In the order of their names. Links to folders are not followed below `root`, since they may form a loop.
fn collect(root: &Path, path: &Path, jobs: &mut Vec<Job>) -> Result<()> {
    if path.is_dir() && (path == root || !path.is_symlink()) {
        let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> =
            entries.map_err(|error| Error::invalid(format!("cannot read {}: {error}", path.display())))?;
        entries.sort();
        return entries.iter().try_for_each(|entry| collect(root, entry, jobs));
    }
    if path == root
        || path.is_file()
            && path.extension().is_some_and(|kind| kind == "mir" || kind == "ll" || kind == "bc")
    {
        jobs.push(Job {
            path: path.to_owned(),
            relative: path.strip_prefix(root).ok().filter(|_| path != root).map(Path::to_owned),
        });
    }
    Ok(())
}

/// On standard error, and only if that is a terminal.
pub fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left {msg}");
    ProgressBar::new(files as u64).with_style(style.expect("a valid template"))
}
