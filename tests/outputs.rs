//! No output overwrites an input, another output, or what a redirection already holds.
#![cfg(unix)]

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use common::{Run, run};

const COPY: &str = "; cpu: hexagonv85
define void @copy(ptr %to, ptr %from) {
  %word = load i32, ptr %from
  store i32 %word, ptr %to
  ret void
}";

/// A folder with one file of each kind, and other names for some.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let files = [
            ("in.mir", include_str!("../examples/saxpy.mir")),
            ("copy.ll", COPY),
            ("mine.lisp", "(version 1)\n(rule same (and:32 ?x ?x) => ?x)"),
            ("x.bin", "xxxx"),
            ("y.bin", "yyyy"),
            ("log", "earlier\n"),
        ];
        files.iter().for_each(|(name, text)| fs::write(folder.0.path().join(name), text).unwrap());
        let links = "mkdir sub; ln -s in.mir soft; ln in.mir hard; ln -s new dangling; ln -s . here
            ln -s /dev/stdout out; ln -s ../in.mir sub/report.html; cp mine.lisp results.csv";
        folder.shell(links).succeeded();
        folder
    }

    fn shell(&self, script: &str) -> Run {
        let script = format!("eggsel() {{ \"$0\" \"$@\"; }}\n{script}");
        run(Command::new("sh").args(["-ec", &script, env!("CARGO_BIN_EXE_eggsel")]).current_dir(&self.0), "")
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap());
        let files = entries.filter(|entry| entry.file_type().unwrap().is_file());
        files.map(|file| (file.path(), fs::read(file.path()).unwrap())).collect()
    }
}

#[track_caller]
fn are_refused(commands: &[&str], words: &str) {
    let folder = Folder::new();
    let before = folder.contents();
    for command in commands {
        let outcome = folder.shell(&format!("eggsel {command}"));
        assert!(outcome.status == 2 && outcome.stderr.contains(words), "{command}: {}", outcome.stderr);
        assert!(folder.contents() == before, "{command} changed a file");
    }
}

#[test]
fn no_output_overwrites_an_input() {
    let commands = [
        "select in.mir -o in.mir",
        "select in.mir --stats sub/../in.mir",
        "select in.mir -o soft",
        "select soft -o hard",
        "select - -o in.mir < in.mir",
        "select /dev/stdin -o in.mir < in.mir",
        "select in.mir >> in.mir",
        "select in.mir -o /dev/fd/3 3>> in.mir",
        "select in.mir --rules mine.lisp -o mine.lisp",
        "compile copy.ll -o here/copy.ll",
        "compile copy.ll --costs mine.lisp --stats mine.lisp",
        "compile copy.ll --llc log -o log",
        "explain in.mir --dot in.mir",
        "explain in.mir --export hard",
        "explain in.mir --generic -o in.mir",
        "reduce in.mir -o in.mir",
        "run copy.ll --arg to=@y.bin --arg from=@x.bin --save to=copy.ll",
        "run copy.ll --arg to=@y.bin --arg from=@x.bin --save to=x.bin",
        "compare in.mir --no-llvm --out sub",
        "compare in.mir --no-llvm --out made/../sub",
        "compare in.mir --no-llvm --out . --variant 'mine=--rules results.csv'",
        "check . >> copy.ll",
        "check in.mir --selected log >> log",
        "rules . >> in.mir",
        "prove --rules mine.lisp >> mine.lisp",
    ];
    are_refused(&commands, "would overwrite the input");
}

#[test]
fn no_two_outputs_go_to_one_place() {
    let commands = [
        "select in.mir -o new --stats new",
        "select in.mir -o new --stats here/sub/../new",
        "select in.mir -o dangling --stats new",
        "select in.mir -o log --stats ./log",
        "select in.mir --stats -",
        "select in.mir -o /dev/stdout --stats /dev/fd/1",
        "select in.mir --stats log >> log",
        "select in.mir -o log >> log",
        "select in.mir -o /dev/fd/3 --stats log 3>> log",
        "explain in.mir -o new --dot ./new",
        "explain in.mir --dot --export",
        "run copy.ll --arg to=@y.bin --arg from=@x.bin --save to=new --save from=new",
        "run copy.ll --arg to=@y.bin --arg from=@x.bin --save from=x.bin --save to=x.bin",
    ];
    are_refused(&commands, "would go to one place");
}

#[test]
fn a_closed_descriptor_or_a_missing_folder_is_not_written() {
    are_refused(&["select in.mir -o /dev/fd/9 9>&-", "select in.mir -o new/"], "cannot write");
}

#[test]
fn a_log_is_added_to() {
    let selected = Folder::new().shell("eggsel select in.mir").succeeded();
    let by_proc = cfg!(target_os = "linux").then_some("/proc/self/fd/1 >> log");
    let outputs = ["/dev/stdout >> log", "out >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log"];
    for output in outputs.into_iter().chain(by_proc) {
        let folder = Folder::new();
        folder.shell(&format!("eggsel select in.mir -o {output}")).succeeded();
        assert_eq!(folder.read("log"), format!("earlier\n{selected}"), "{output}");
    }
    let folder = Folder::new();
    folder.shell("{ echo first; eggsel select in.mir -o /dev/stdout; echo last; } > log").succeeded();
    assert_eq!(folder.read("log"), format!("first\n{selected}last\n"));
}

#[test]
fn outputs_may_share_a_device_and_follow_a_link() {
    let folder = Folder::new();
    folder.shell("eggsel select in.mir -o /dev/null --stats /dev/null > /dev/null").succeeded();
    folder.shell("eggsel select in.mir -o dangling; test -L dangling").succeeded();
    assert!(folder.read("new").contains("selected:"));
}

#[test]
fn a_buffer_may_be_saved_to_its_own_file() {
    let folder = Folder::new();
    folder.shell("eggsel run copy.ll --arg to=@y.bin --arg from=@x.bin --save to=./y.bin").succeeded();
    assert_eq!(folder.read("y.bin"), "xxxx");
    folder.shell("eggsel run copy.ll --arg to=@x.bin --arg from=to --save from=x.bin").succeeded();
}
