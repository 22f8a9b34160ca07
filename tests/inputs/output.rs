//! No output is ever half written.
#![cfg(unix)]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::common::{eggsel, eggsel_command, function, run};

const SAXPY: &str = "examples/saxpy.mir";

/// A folder, and the one file in it.
fn precious() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old");
    fs::write(&path, "precious").unwrap();
    (folder, path)
}

fn neighbours(path: &Path) -> usize {
    fs::read_dir(path.parent().unwrap()).unwrap().count() - 1
}

#[track_caller]
fn assert_untouched(path: &Path) {
    assert_eq!((fs::read_to_string(path).unwrap().as_str(), neighbours(path)), ("precious", 0));
}

#[test]
fn a_full_disk_leaves_an_existing_file_as_it_was() {
    let (_folder, old) = precious();
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        "ulimit -f 1; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_eggsel"),
        "select",
        SAXPY,
        "-o",
    ]);
    run(limited.arg(&old), "").failed(2, &["cannot write", "make room"]);
    assert_untouched(&old);
    if cfg!(target_os = "linux") {
        eggsel(&["select", SAXPY, "-o", "/dev/full", "--stats", old.to_str().unwrap()], "")
            .failed(2, &["make room"]);
        assert_untouched(&old);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    for arguments in
        [&["select", SAXPY][..], &["check", SAXPY], &["rules", "--cpu", "gfx942"], &["completions", "zsh"]]
    {
        let output = eggsel_command(arguments).stdout(writer.try_clone().unwrap()).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
    }
}

/// The statistics are staged, and wait for the code to go down a pipe that nobody reads.
#[test]
fn an_interrupt_leaves_an_existing_file_as_it_was() {
    let (_folder, old) = precious();
    let input = crate::file_of(&format!("# {}\n{}", "-".repeat(4 << 20), function("S_ENDPGM 0")));
    let mut command = eggsel_command(&["select", crate::path_of(&input), "--cpu", "gfx1100", "--stats"]);
    let mut child = command.arg(&old).stdout(Stdio::piped()).spawn().unwrap();
    while neighbours(&old) == 0 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    run(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]), "").succeeded();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_untouched(&old);
}
