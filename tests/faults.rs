//! The smallest input of each fault that was found, in `tests/faults/`. A file's first comments say what must hold:
//!
//! | Line | Means |
//! |---|---|
//! | `cpu: NAME` | the processor |
//! | `must: REGEX`, `must-not: REGEX` | the assembly has a match, or none |
//! | `expect: ...`, `runs` | `eggsel check --after-llc` runs all of it; without one, it only finds no mismatch |

mod common;

use std::fs;
use std::path::Path;

use regex::Regex;

use common::{eggsel, files};

fn header(text: &str) -> Vec<(&str, &str)> {
    let comments = text.lines().map_while(|line| line.strip_prefix([';', '#']));
    comments
        .map(|line| line.split_once(':').unwrap_or((line, "")))
        .map(|(key, value)| (key.trim(), value.trim()))
        .collect()
}

fn judge(path: &Path) -> Result<(), String> {
    let (text, name) = (fs::read_to_string(path).unwrap(), path.to_str().unwrap());
    let (header, compiled) = (header(&text), eggsel(&["compile", name], ""));
    if compiled.status != 0 {
        return Err(compiled.stderr);
    }
    for (key, pattern) in header.iter().filter(|(key, _)| key.starts_with("must")) {
        if Regex::new(pattern).unwrap().is_match(&compiled.stdout) != (*key == "must") {
            return Err(format!("{key}: {pattern}"));
        }
    }
    let checked = eggsel(&["check", name, "--after-llc"], "");
    let must_run = header.iter().any(|(key, _)| matches!(*key, "expect" | "runs"));
    let wanted = if must_run { " 0 mismatched, 0 not checked" } else { " 0 mismatched" };
    if checked.stdout.contains(wanted) { Ok(()) } else { Err(checked.stdout + &checked.stderr) }
}

#[test]
#[ignore = "needs llc-22"]
fn each_fault_stays_mended() {
    let paths = [files("tests/faults", "ll"), files("tests/faults", "mir")].concat();
    let faults: Vec<_> =
        paths.iter().filter_map(|path| Some(format!("{}: {}", path.display(), judge(path).err()?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
