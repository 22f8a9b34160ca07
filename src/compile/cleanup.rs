//! Temporary files and running programs, which must not outlast an interrupted command.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use tempfile::TempDir;

use super::cannot_write;
use crate::error::Result;

/// What a signal would leave behind.
pub struct Leftovers {
    pub paths: Vec<PathBuf>,
    /// Process ids.
    children: Vec<u32>,
}

static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers { paths: Vec::new(), children: Vec::new() });
static OWNS_SIGNALS: AtomicBool = AtomicBool::new(false);

/// Has SIGINT and SIGTERM clean up. Only the command calls this: a library must leave signals to its program.
pub fn clean_up_on_signals() {
    OWNS_SIGNALS.store(true, Ordering::Relaxed);
}

/// The signal handler takes this lock, and keeps it until the process has ended.
pub fn leftovers() -> MutexGuard<'static, Leftovers> {
    #[cfg(unix)]
    if OWNS_SIGNALS.swap(false, Ordering::Relaxed) {
        watch_signals();
    }
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary folder.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let mut leftovers = leftovers();
        let folder = TempDir::with_prefix("eggsel-").map_err(|error| {
            cannot_write(&std::env::temp_dir(), &error).help("set TMPDIR to a folder that you may write to")
        })?;
        leftovers.paths.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Returns the path of the new file.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs::write(&path, bytes).map_err(|error| cannot_write(&path, &error)).map(|()| path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut leftovers = leftovers();
        _ = fs::remove_dir_all(self.path());
        leftovers.paths.retain(|path| path != self.path());
    }
}

/// Runs a program that gets any signal which ends this process. The output has only the streams that are piped.
pub fn run_to_end(command: &mut Command) -> io::Result<Output> {
    let child = {
        let mut leftovers = leftovers();
        command.spawn().inspect(|child| leftovers.children.push(child.id()))?
    };
    let (id, output) = (child.id(), child.wait_with_output());
    leftovers().children.retain(|&other| other != id);
    output
}

/// SIGXFSZ is ignored, so that a size limit only fails the write.
#[cfg(unix)]
fn watch_signals() {
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    /// A file may appear in a folder while that is being emptied.
    const REMOVAL_TRIES: usize = 8;

    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    _ = std::thread::Builder::new().spawn(move || {
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            let leftovers = leftovers();
            for child in leftovers.children.iter().filter_map(|&id| Pid::from_raw(id.cast_signed())) {
                _ = kill_process(child, if signal == SIGINT { Signal::INT } else { Signal::TERM });
                _ = waitid(WaitId::Pid(child), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
            }
            for path in &leftovers.paths {
                let remove =
                    if path.is_dir() { fs::remove_dir_all::<&Path> } else { fs::remove_file::<&Path> };
                _ = (0..REMOVAL_TRIES).any(|_| remove(path).is_ok());
            }
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}
