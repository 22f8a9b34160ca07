//! The commands in the manual and in `--help` work.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{eggsel, files, run, with_hip_tools};

const COMMANDS: [&str; 12] = [
    "cc",
    "select",
    "compile",
    "run",
    "check",
    "prove",
    "explain",
    "compare",
    "reduce",
    "discover",
    "rules",
    "completions",
];

/// Small stand-ins for the files that the commands name. `.ci/run` itself runs cargo and Python.
///
/// Every `eggsel` command runs. Four kinds need more than the page shows:
/// - `prove` of all the built-in rules takes minutes, so it gets the names of two.
/// - So does `discover`, so it searches three windows.
/// - A merge needs every shard, so a command for one shard runs for each.
/// - `reduce` needs a function that loses to LLVM, so `kernel.ll` is denied the instructions that suit it.
const SETTING: &str = r#"
set -eo pipefail
for folder in examples tests benches rewrites targets; do ln -s "$ROOT/$folder" .; done
mkdir -p corpus/suite .local/share/bash-completion/completions .config/fish/completions
cp examples/saxpy.ll corpus/suite; cp -r corpus kernels; cp examples/saxpy.ll in.ll
cp examples/carry_save.ll kernel.ll
for name in x y g out; do head -c 8192 /dev/zero > $name.bin; done
echo '(version 1) (rule mine (xor (and ?x ?y) (or ?x ?y)) => (xor ?x ?y))' > mine.lisp
export HOME=$PWD EGGSEL_CORPUS=corpus CORPUS=corpus CPU=gfx1100 SLURM_ARRAY_TASK_ID=1
cargo() { :; }; python3() { :; }; pip() { :; }; apt-get() { :; }
eggsel() {
    case "$*" in
        prove*--rules*) "$EGGSEL" "$@" ;;
        prove | "prove -"*) "$EGGSEL" "$@" add-zero sub-self ;;
        discover*) "$EGGSEL" "$@" --windows 3 --limit 1 ;;
        *--shard*)
            [[ $* =~ --shard\ ([0-9]+/([0-9]+)) ]]
            local shard=${BASH_REMATCH[1]} count=${BASH_REMATCH[2]}
            for number in $(seq "$count"); do "$EGGSEL" "${@/#"$shard"/$number/$count}"; done ;;
        "reduce kernel.ll"*) "$EGGSEL" "$@" --disable 'V_*_ADD_*' --disable 'V_XAD_*' --disable 'V_MAD_*' ;;
        *) "$EGGSEL" "$@" ;;
    esac
}
"#;

/// The `sh` blocks of a page, and its indented commands.
fn script(page: &str) -> String {
    let (mut script, mut fence) = (String::new(), None);
    for line in page.lines() {
        let is_command =
            ["eggsel ", "clang-22 ", "llc-22 "].iter().any(|name| line.trim_start().starts_with(name));
        if let Some(language) = line.strip_prefix("```") {
            fence = fence.is_none().then_some(language);
        } else if fence == Some("sh")
            || fence.is_none() && line.starts_with("  ") && (is_command || script.ends_with("\\\n"))
        {
            script.extend([line, "\n"]);
        }
    }
    script
}

fn follow(name: &str, page: &str) {
    let folder = tempfile::tempdir().unwrap();
    let mut bash = Command::new("bash");
    bash.arg("-c").arg(format!("{SETTING}\nset -x\n{}", script(page))).current_dir(&folder);
    let outcome = run(
        with_hip_tools(&mut bash)
            .env("ROOT", env!("CARGO_MANIFEST_DIR"))
            .env("EGGSEL", env!("CARGO_BIN_EXE_eggsel")),
        "",
    );
    assert_eq!(outcome.status, 0, "{name}:\n{}", outcome.stderr);
}

#[test]
fn each_command_has_an_example_and_completions() {
    let overview = eggsel(&["--help"], "").succeeded();
    let listed = overview
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    assert_eq!(listed.filter(|&name| name != "help").collect::<Vec<_>>(), COMMANDS);
    for command in COMMANDS {
        let examples = script(&eggsel(&[command, "--help"], "").succeeded());
        assert!(examples.contains(&format!("eggsel {command}")), "{command}");
    }
    for shell in ["bash", "zsh", "fish"] {
        let completions = eggsel(&["completions", shell], "").succeeded();
        assert!(COMMANDS.iter().chain(&["after-llc"]).all(|word| completions.contains(word)), "{shell}");
    }
}

#[test]
#[ignore = "needs llc-22, llvm-reduce, clang-22 and Graphviz"]
fn the_examples_in_the_help_work() {
    COMMANDS.into_iter().for_each(|command| follow(command, &eggsel(&[command, "--help"], "").succeeded()));
}

#[test]
#[ignore = "needs llc-22, clang-22, lld-22, cmake and Graphviz"]
fn the_commands_in_the_manual_work() {
    for path in ["", "docs", "rewrites", "targets"].into_iter().flat_map(|folder| files(folder, "md")) {
        follow(path.to_str().unwrap(), &fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn the_links_in_the_manual_lead_somewhere() {
    for path in ["", "docs", "rewrites", "targets"].into_iter().flat_map(|folder| files(folder, "md")) {
        let page = fs::read_to_string(&path).unwrap();
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://") && !target.contains("fuzz/")) {
            assert!(path.parent().unwrap().join(Path::new(target)).exists(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn the_walk_through_the_stages_shows_real_output() {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/architecture.md")).unwrap();
    let blocks =
        |language: &'static str| page.split("```").filter_map(move |block| block.strip_prefix(language));
    let (input, mut stages) = (blocks("yaml\n").next().unwrap(), Vec::new());
    for block in blocks("console\n$ eggsel select walk.mir -o out.mir --print-after ") {
        let (stage, shown) = block.split_once('\n').unwrap();
        assert_eq!(eggsel(&["select", "-", "--print-after", stage], input).stderr, shown, "{stage}");
        stages.push(stage);
    }
    assert_eq!(stages, ["import", "legalize", "saturate", "tile", "extract", "emit"]);
}
