//! The table of folders in `docs/architecture.md` is true, and dependencies run one way.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

const MAX_FOLDERS: usize = 10;
/// Any folder may use these files of `src/`.
const SHARED_FILES: [&str; 4] = ["error", "index", "registry", "testing"];
/// The table gives an order to the modules of these folders.
const ORDERED_FOLDERS: [&str; 5] = ["rules", "llvm", "select", "verify", "study"];

/// The path of a module or an item, without `crate`.
type ItemPath = Vec<String>;

struct Row {
    folder: String,
    modules: Vec<String>,
}

/// A path that the code of the module `from` names.
struct Use {
    from: ItemPath,
    to: ItemPath,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn table() -> Vec<Row> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let lines = page.lines().skip_while(|line| !line.starts_with("| Folder of")).skip(2);
    let names = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
    let row = |line: &str| {
        let mut cells = line.split('|').skip(1);
        Some(Row { folder: names(cells.next()?).pop()?, modules: names(cells.next()?) })
    };
    lines.map_while(row).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn module_name(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().to_owned()
}

fn all_uses() -> Vec<Use> {
    entries(&root().join("src")).iter().flat_map(|entry| uses_below(entry, &[])).collect()
}

/// Unit tests may use anything, so they are left out.
fn uses_below(path: &Path, parent: &[String]) -> Vec<Use> {
    let (name, mut module) = (module_name(path), parent.to_vec());
    module.extend((name != "mod").then(|| name.clone()));
    if name == "tests" {
        return Vec::new();
    }
    if path.is_dir() {
        return entries(path).iter().flat_map(|entry| uses_below(entry, &module)).collect();
    }
    let paths = paths_in(&fs::read_to_string(path).unwrap(), &module);
    paths.into_iter().map(|to| Use { from: module.clone(), to }).collect()
}

/// Each path that starts with `crate` or `super` in the `text` of `module`, outside comments and unit tests.
fn paths_in(text: &str, module: &[String]) -> Vec<ItemPath> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|::|\S").unwrap());
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let code = lines.filter(|line| !line.trim_start().starts_with("//"));
    let tokens: Vec<&str> = code.flat_map(|line| TOKEN.find_iter(line)).map(|token| token.as_str()).collect();
    let (mut rest, mut paths) = (&tokens[..], Vec::new());
    while !rest.is_empty() {
        match rest {
            ["crate" | "super", "::", ..] => read_use_tree(&mut rest, module.to_vec(), &mut paths),
            _ => rest = &rest[1..],
        }
    }
    paths
}

/// Takes `a::b` or `a::{b, c::d}` from the front of `tokens`, and adds each path in it, continued from `path`.
fn read_use_tree(tokens: &mut &[&str], mut path: ItemPath, paths: &mut Vec<ItemPath>) {
    match *tokens.split_off_first().unwrap() {
        "{" => {
            while tokens[0] != "}" {
                read_use_tree(tokens, path.clone(), paths);
                let end = tokens.iter().position(|token| matches!(*token, "," | "}")).unwrap();
                *tokens = &tokens[end + usize::from(tokens[end] == ",")..];
            }
            *tokens = &tokens[1..];
            return;
        }
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        "self" => {}
        name => path.push(name.to_owned()),
    }
    if let ["::", rest @ ..] = *tokens {
        *tokens = rest;
        return read_use_tree(tokens, path, paths);
    }
    paths.push(through_exports(path));
}

/// Where an item that `lib.rs` exports is defined.
fn through_exports(path: ItemPath) -> ItemPath {
    let home: &[&str] = match path[0].as_str() {
        "Error" | "ErrorKind" => &["error"],
        "Candidate" | "CoverProblem" | "Extractor" => &["select", "extract"],
        name if name.starts_with(char::is_uppercase) => &["select", "pipeline"],
        _ => &[],
    };
    home.iter().map(|&name| name.to_owned()).chain(path).collect()
}

/// Fails with a list of the uses that are `forbidden`.
fn assert_no_use(forbidden: impl Fn(&[String], &[String]) -> bool) {
    let uses = all_uses();
    assert!(uses.len() > 1000, "only {} uses were found", uses.len());
    let found = uses.iter().filter(|Use { from, to }| forbidden(from, to));
    let found: BTreeSet<_> =
        found.map(|Use { from, to }| format!("`{}` uses `{}`", from.join("::"), to.join("::"))).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn paths_are_read_in_every_form() {
    let text = "use crate::{Selector, a::{self, b as c}};\n// crate::comment\n\
                pub(crate) fn f() { super::super::d::g(); }\nmod tests {\nuse crate::test;";
    let paths = paths_in(text, &["x", "y", "z"].map(String::from));
    let paths: Vec<_> = paths.iter().map(|path| path.join("::")).collect();
    assert_eq!(paths, ["select::pipeline::Selector", "a", "a::b", "x::d::g"]);
}

#[test]
fn the_table_lists_every_folder_and_there_are_few() {
    let folders = entries(&root().join("src")).into_iter().filter(|path| path.is_dir());
    let folders: BTreeSet<_> = folders.map(|path| module_name(&path)).collect();
    assert_eq!(folders, table().into_iter().map(|row| row.folder).collect());
    assert!(folders.len() <= MAX_FOLDERS, "{folders:?}");
}

#[test]
fn the_table_lists_every_module_of_the_ordered_folders() {
    for Row { folder, modules } in table().into_iter().filter(|row| ORDERED_FOLDERS.contains(&&*row.folder)) {
        let names = entries(&root().join("src").join(&folder)).into_iter().map(|path| module_name(&path));
        let names: BTreeSet<_> = names.filter(|name| name != "mod" && name != "tests").collect();
        assert_eq!(names, modules.into_iter().collect(), "in `{folder}`");
    }
}

#[test]
fn a_folder_uses_only_earlier_ones() {
    let table = table();
    let row_of = |path: &[String]| table.iter().position(|row| row.folder == path[0]);
    assert_no_use(|from, to| {
        let is_earlier = |own: usize| row_of(to).is_some_and(|used| used <= own);
        !SHARED_FILES.contains(&&*to[0]) && row_of(from).is_some_and(|own| !is_earlier(own))
    });
}

#[test]
fn a_module_uses_only_earlier_ones_of_its_folder() {
    let table = table();
    let position = |path: &[String]| {
        let row = table.iter().find(|row| row.folder == path[0])?;
        row.modules.iter().position(|module| Some(module) == path.get(1))
    };
    assert_no_use(|from, to| {
        from[0] == to[0] && position(from).zip(position(to)).is_some_and(|(own, used)| used > own)
    });
}

#[test]
fn only_the_registry_and_the_fuzzers_name_a_target() {
    assert_no_use(|from, to| to[0] == "arch" && !["arch", "fuzz", "registry"].contains(&&*from[0]));
}

#[test]
fn no_target_uses_another() {
    assert_no_use(|from, to| {
        from[0] == "arch" && to[0] == "arch" && from.len() > 1 && from.get(1) != to.get(1)
    });
}
