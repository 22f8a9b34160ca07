//! eggsel in the place of lld.
//!
//! clang looks for its programs in `COMPILER_PATH` first, and so does the second clang that the new offload driver runs.
//! The launcher's scratch folder goes there, with links to eggsel under lld's names, and the launcher's own command line.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::job::{Job, JobKind, expand_response_files};
use super::{Launcher, cannot_run};
use crate::compile::cannot_write;
use crate::compile::cleanup::{Scratch, run_to_end};
use crate::error::{Error, Result};

const LINKERS: [&str; 2] = ["lld", "ld.lld"];
const FIRST_WRAPPER_WITHOUT_LTO: u32 = 20;
const COMMAND_FILE: &str = "eggsel-command";

pub(super) fn install(scratch: &Scratch, own_command: &[OsString]) -> Result<()> {
    if scratch.path().as_os_str().as_bytes().contains(&b':') {
        return Err(Error::invalid("clang cannot search a folder with a colon in its path")
            .help("set TMPDIR to another folder"));
    }
    scratch.write(COMMAND_FILE, own_command.join(OsStr::new("\0")).as_bytes())?;
    LINKERS.iter().try_for_each(|name| {
        let link = scratch.path().join(name);
        env::current_exe()
            .and_then(|eggsel| std::os::unix::fs::symlink(eggsel, &link))
            .map_err(|error| cannot_write(&link, &error))
    })
}

/// Has `command` find the stand-ins, and keep its temporary files in the scratch folder.
pub(super) fn with_environment<'c>(command: &'c mut Command, scratch: &Scratch) -> &'c mut Command {
    let mut search = scratch.path().as_os_str().to_owned();
    search.extend(env::var_os("COMPILER_PATH").into_iter().flat_map(|others| [":".into(), others]));
    // A `clang` that is really ccache would answer with the code that LLVM selected earlier.
    command.env("COMPILER_PATH", search).env("TMPDIR", scratch.path()).env("CCACHE_DISABLE", "1")
}

/// A run of eggsel that clang meant for lld.
pub struct LinkerCall {
    /// The command line of the `eggsel cc` that it belongs to.
    pub own_command: Vec<OsString>,
    path: PathBuf,
    arguments: Vec<OsString>,
}

impl LinkerCall {
    pub fn of_this_process() -> Option<Self> {
        let path = PathBuf::from(env::args_os().next()?);
        let is_linker = LINKERS.iter().any(|name| path.ends_with(name));
        let stored = is_linker.then(|| fs::read(path.with_file_name(COMMAND_FILE)).ok())??;
        let own_command =
            stored.split(|&byte| byte == 0).map(|word| OsStr::from_bytes(word).to_owned()).collect();
        Some(Self { own_command, path, arguments: env::args_os().skip(1).collect() })
    }
}

impl Launcher<'_> {
    /// The new offload driver's wrapper may generate the code itself, or be told of another linker.
    pub(super) fn check_stand_in_is_reached(&self, job: &Job) -> Result<()> {
        if job.kind() != JobKind::OffloadLink {
            return Ok(());
        }
        let names_linker = |argument: &&str| {
            argument.starts_with("--device-compiler=")
                && ["=--ld-path=", "=-fuse-ld="].iter().any(|option| argument.contains(option))
                && !argument.ends_with("=lld")
        };
        let error = if let Some(argument) = job.texts().find(names_linker) {
            Error::unsupported(format!("eggsel cannot stand in for the linker of `{argument}`"))
                .help("leave that option out, or pass --fallback to eggsel")
        } else if major_version(&job.program).is_none_or(|version| version < FIRST_WRAPPER_WITHOUT_LTO) {
            Error::unsupported(format!(
                "before clang {FIRST_WRAPPER_WITHOUT_LTO}, the new offload driver generates code itself"
            ))
            .help("use a later clang or `--no-offload-new-driver`, or pass --fallback to eggsel")
        } else {
            return Ok(());
        };
        self.leave_to_llvm(error)
    }

    /// Does what lld would. Returns the exit status.
    pub fn stand_in(&self, call: &LinkerCall) -> Result<u8> {
        let (folder, name) =
            (call.path.parent().unwrap_or(Path::new("")), call.path.file_name().unwrap_or_default());
        let search = env::var_os("COMPILER_PATH").unwrap_or_default();
        let others =
            env::join_paths(env::split_paths(&search).filter(|other| other != folder)).unwrap_or_default();
        let mut asking = self.compiler(&[&format!("-print-prog-name={}", name.display())]);
        asking.env("COMPILER_PATH", others).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let answer = run_to_end(&mut asking).map_err(|error| cannot_run(&self.command[0], &error))?;
        let program = OsStr::from_bytes(answer.stdout.trim_ascii_end()).to_owned();
        self.link(&Job { program, arguments: expand_response_files(&call.arguments) }, folder)
    }
}

fn major_version(program: &OsStr) -> Option<u32> {
    let banner = run_to_end(Command::new(program).arg("--version").stdout(Stdio::piped())).ok()?.stdout;
    String::from_utf8_lossy(&banner).split_once("version ")?.1.split('.').next()?.parse().ok()
}
