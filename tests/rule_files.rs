//! The built-in rule and target files test features, not processors, and have short lines.

mod common;

use std::fs;
use std::path::Path;

use regex::Regex;

use common::eggsel;

const MAX_COLUMNS: usize = 120;

/// The path and the text of each built-in file.
fn built_in_files() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut files, mut paths) = (Vec::new(), vec![root.join("rewrites"), root.join("targets")]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "lisp") {
            let name = path.strip_prefix(root).unwrap().display().to_string();
            files.push((name, fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(!files.is_empty());
    files.sort();
    files
}

/// The processors that a file declares, and its atoms outside those declarations, each with its line.
/// Comments and strings have no atoms.
fn processors_and_atoms(text: &str) -> (Vec<&str>, Vec<(usize, &str)>) {
    let token = Regex::new(r#";.*|"[^"]*"|[()]|[^\s();"]+"#).unwrap();
    let (mut processors, mut atoms) = (Vec::new(), Vec::new());
    let (mut previous, mut in_processor) = ("", false);
    for (line, number) in text.lines().zip(1..) {
        for word in token.find_iter(line).map(|found| found.as_str()).filter(|word| !word.starts_with(';')) {
            match word {
                "processor" if previous == "(" => in_processor = true,
                ")" => in_processor = false,
                _ if in_processor => processors.extend((previous == "processor").then_some(word)),
                _ if word.starts_with(['(', '"']) => {}
                _ => atoms.push((number, word)),
            }
            previous = word;
        }
    }
    (processors, atoms)
}

/// Each place where one of `files` uses the name of a processor that any of them declares.
fn uses_of_processors(files: &[(String, String)]) -> Vec<String> {
    let processors: Vec<_> = files.iter().flat_map(|(_, text)| processors_and_atoms(text).0).collect();
    assert!(!processors.is_empty());
    let mut uses = Vec::new();
    for (path, text) in files {
        let named = processors_and_atoms(text).1.into_iter().filter(|(_, atom)| processors.contains(atom));
        uses.extend(named.map(|(line, atom)| format!("{path}:{line}: {atom}")));
    }
    uses
}

#[test]
fn no_built_in_file_tests_the_name_of_a_processor() {
    let uses = uses_of_processors(&built_in_files());
    assert!(uses.is_empty(), "test a feature, and list it in `(processor ...)`:\n{}", uses.join("\n"));
}

#[test]
fn a_name_is_found_in_code_but_not_in_a_comment_or_a_string() {
    let list = "(processor old)\n(processor new ; (not old)\n  fast)\n(feature slow (not new))";
    let rules = "; old\n(when fast (mir \"; old\") (pick old 1 2))";
    let files = [("list", list), ("rules", rules)].map(|(path, text)| (path.to_owned(), text.to_owned()));
    assert_eq!(uses_of_processors(&files), ["list:4: new", "rules:2: old"]);
}

#[test]
fn a_users_file_may_test_the_name_of_a_processor() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "(version 1) (when gfx942 (rule only-here (and:32 ?x ?x) => ?x))").unwrap();
    let has_rule = |cpu| {
        let listing = eggsel(&["rules", "--cpu", cpu, "--rules", file.path().to_str().unwrap()], "");
        listing.succeeded().contains("only-here")
    };
    assert!(has_rule("gfx942"));
    assert!(!has_rule("gfx1100"));
}

#[test]
fn no_line_is_too_long() {
    let mut long = Vec::new();
    for (path, text) in built_in_files() {
        let lines = text.lines().zip(1..).filter(|(line, _)| line.chars().count() > MAX_COLUMNS);
        long.extend(lines.map(|(_, number)| format!("{path}:{number}")));
    }
    assert!(long.is_empty(), "longer than {MAX_COLUMNS} columns:\n{}", long.join("\n"));
}
