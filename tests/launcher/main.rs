//! `eggsel cc`, in real builds.
#![cfg(unix)]

mod builds;
#[path = "../common/mod.rs"]
mod common;
mod manners;
mod options;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use common::{Run, run, with_hip_tools};

/// Words for the scripts. `hip` and `cl` are clang's commands, and `$CC` is what goes before them.
const PRELUDE: &str = r#"
set -e
hip() { $CC clang++-22 $HIPFLAGS --offload-arch=gfx942:xnack- --offload-arch=gfx1100 -O2 "$@"; }
cl() { $CC clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 "$@"; }
"#;

/// A folder with the examples in it. Its path has a space, and so has that of the temporary files.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::TempDir::with_prefix("a project").unwrap());
        fs::create_dir(project.path("temporary files")).unwrap();
        let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
        std::os::unix::fs::symlink(examples, project.path("examples")).unwrap();
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, text: &str) -> Self {
        fs::write(self.path(name), text).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, launcher: &str, script: &str) -> Command {
        let mut bash = Command::new("bash");
        bash.arg("-c").arg([PRELUDE, script].concat()).current_dir(&self.0);
        with_hip_tools(&mut bash).env("CC", launcher).env("TMPDIR", self.path("temporary files"));
        bash
    }

    /// Runs `script` with `launcher` before each compiler, and requires that no temporary file is left.
    fn run(&self, launcher: &str, script: &str) -> Run {
        let outcome = run(&mut self.command(launcher, script), "");
        assert_eq!(self.temporary_files(), 0, "{script}");
        outcome
    }

    fn temporary_files(&self) -> usize {
        fs::read_dir(self.path("temporary files")).unwrap().count()
    }
}
