//! The table of folders in `docs/architecture.md` is true.

use std::fs;
use std::path::{Path, PathBuf};

/// Any folder may use these files.
const BASE: [&str; 3] = ["error", "index", "testing"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn listed_folders() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Folder of")).skip(2);
    let cells = rows.map_while(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The code below `path`, without comments. Tests may use anything.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return entries(path).iter().map(|entry| code(entry)).collect();
    }
    let text = if path.ends_with("tests.rs") { String::new() } else { fs::read_to_string(path).unwrap() };
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

/// The first word of each path after `crate::`. The library's own exports count as `select`, but for `Error`.
fn used_folders<'c>(code: &'c str) -> Vec<&'c str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    let words =
        paths.filter_map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next());
    let folder = |word: &'c str| match word {
        "Error" | "ErrorKind" => "error",
        _ if word.starts_with(char::is_uppercase) => "select",
        _ => word,
    };
    words.filter(|word| !word.is_empty()).map(folder).collect()
}

#[test]
fn every_folder_is_listed() {
    let folders = entries(&root().join("src")).into_iter().filter(|path| path.is_dir());
    let mut folders: Vec<_> =
        folders.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect();
    let mut listed = listed_folders();
    folders.sort();
    listed.sort();
    assert_eq!(folders, listed);
}

#[test]
fn a_folder_uses_only_earlier_ones() {
    let listed = listed_folders();
    for (position, folder) in listed.iter().enumerate() {
        let code = code(&root().join("src").join(folder));
        let used = used_folders(&code);
        assert!(!used.is_empty() || folder == "term", "nothing was found in `{folder}`");
        for other in used.into_iter().filter(|other| !BASE.contains(other)) {
            assert!(listed[..=position].iter().any(|earlier| earlier == other), "`{folder}` uses `{other}`");
        }
    }
}
