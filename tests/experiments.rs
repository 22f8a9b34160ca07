//! The options that change rules, costs and extraction, and the walk through `docs/experiments.md`.

mod common;

use std::fs;
use std::process::Command;

use common::{Run, eggsel, function, run};
use serde_json::Value;

const MULTIPLY_ADD: &str = "
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = COPY $vgpr1
    %2:_(s32) = G_CONSTANT i32 3
    %3:_(s32) = G_SHL %0, %2
    %4:_(s32) = G_ADD %3, %1
    $vgpr0 = COPY %4
    SI_RETURN implicit $vgpr0";

fn select(options: &[&str], instructions: &str) -> Run {
    eggsel(&[&["select", "-", "--cpu", "gfx1100"], options].concat(), &function(instructions))
}

fn with_costs(costs: &str) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, costs).unwrap();
    select(&["--costs", file.path().to_str().unwrap()], MULTIPLY_ADD)
}

fn statistics(input: &str, options: &[&str]) -> Value {
    let arguments = [&["select", input, "-o", "/dev/null", "--stats", "-"], options].concat();
    serde_json::from_str(&eggsel(&arguments, "").succeeded()).unwrap()
}

#[test]
fn a_rule_is_disabled_by_name_glob_or_file() {
    assert!(select(&[], MULTIPLY_ADD).succeeded().contains("V_LSHL_ADD_U32"));
    for name in ["V_LSHL_ADD_U32", "V_LSHL_*"] {
        assert!(select(&["--disable", name], MULTIPLY_ADD).succeeded().contains("V_LSHLREV_B32"));
    }
    select(&["--disable", "targets/amdgpu/valu-*"], MULTIPLY_ADD).failed(1, &["cannot select"]);
    select(&["--disable", "and-selff"], MULTIPLY_ADD)
        .failed(2, &["no rule called", "did you mean `and-self`"]);
    select(&["--disable", "[a"], MULTIPLY_ADD).failed(2, &["[a"]);
}

#[test]
fn a_cost_file_changes_the_choice() {
    let dear = with_costs("(version 1)\n(when gfx1100 (cost (V_LSHL_ADD_* V_MAD_*) 100))").succeeded();
    assert!(dear.contains("V_LSHLREV_B32") && !dear.contains("V_LSHL_ADD"), "{dear}");
    assert_eq!(
        with_costs("(version 1)\r; old line ends\r(cost (V_LSHL_ADD_* V_MAD_*) 100)").succeeded(),
        dear
    );
    with_costs("(version 1)\n(cost V_ADD_U31 1)").failed(2, &[":2", "unknown instruction `V_ADD_U31`"]);
    with_costs("(version 1)\n(cost V_ADD_U32 -1)").failed(2, &[":2", "a number in range"]);
    with_costs("(version 1)\n(loop-weight 1000)").failed(2, &["1 to 16"]);
    with_costs("(cost V_ADD_U32 1)").failed(2, &["no version"]);
}

#[test]
fn size_counts_bytes_and_no_loops() {
    let cost = |input, objective| statistics(input, &["--cost", objective])["cost"].as_u64().unwrap();
    // Two instructions of 4 bytes and one of 8, at 4 for each byte.
    assert_eq!(cost("examples/carry_save.mir", "size"), 64);
    assert!(cost("benches/inputs/escape.mir", "size") < cost("benches/inputs/escape.mir", "speed"));
}

#[test]
fn each_extractor_does_better_than_the_last() {
    let total = |options: &[&str]| {
        let inputs = ["blur", "escape", "hash"].map(|name| format!("benches/inputs/{name}.mir"));
        inputs.iter().map(|input| statistics(input, options)["cost"].as_u64().unwrap()).sum::<u64>()
    };
    let [tree, flow, search] = ["tree", "flow", "search"].map(|name| total(&["--extractor", name]));
    assert!(tree > search && flow > search && tree != flow, "{tree} {flow} {search}");
    assert!(total(&["--effort", "exact"]) <= search);
}

#[test]
fn exact_says_what_it_proved() {
    let proved = eggsel(&["select", "examples/saxpy.mir", "--effort", "exact"], "");
    assert!(proved.stderr.contains("is optimal for these rules and this cost model"), "{}", proved.stderr);
    let stopped = statistics("benches/inputs/hash.mir", &["--effort", "exact", "--exact-limit", "1"]);
    let [bound, cost] = ["lower_bound", "cost"].map(|name| stopped[name].as_u64().unwrap());
    assert!(0 < bound && bound < cost, "{bound} {cost}");
}

#[test]
fn the_boolean_policies_differ_on_uniform_logic() {
    let logic = "
        %0:_(s32) = COPY $sgpr4
        %1:_(s32) = COPY $sgpr5
        %2:_(s32) = COPY $sgpr6
        %3:_(s1) = G_ICMP intpred(ult), %0(s32), %1
        %4:_(s1) = G_ICMP intpred(slt), %1(s32), %2
        %5:_(s1) = G_XOR %3, %4
        %6:_(s32) = G_SELECT %5(s1), %0, %2
        $vgpr0 = COPY %6
        SI_RETURN implicit $vgpr0";
    let [split, per_lane] = ["split", "per-lane"].map(|policy| {
        let options = ["-", "--cpu", "gfx942", "--selector", "greedy", "--booleans", policy];
        let verdict = eggsel(&[&["check"], &options[..]].concat(), &function(logic)).succeeded();
        assert!(verdict.starts_with("1 passed"), "{verdict}");
        eggsel(&[&["select"], &options[..]].concat(), &function(logic)).succeeded()
    });
    assert!(split.contains("S_XOR_B32") && per_lane.contains("S_XOR_B64"), "{split}{per_lane}");
}

#[test]
fn an_option_that_would_change_nothing_is_refused() {
    select(&["--booleans", "per-lane"], MULTIPLY_ADD).failed(2, &["--selector greedy"]);
    select(&["--selector", "greedy", "--extractor", "tree"], MULTIPLY_ADD).failed(2, &["does not search"]);
    select(&["--effort", "exact", "--extractor", "flow"], MULTIPLY_ADD).failed(2, &["drop `--extractor`"]);
    select(&["--exact-limit", "5"], MULTIPLY_ADD).failed(2, &["--effort exact"]);
}

/// Runs each `sh` block of a section, and looks in its output for each line of a `text` block after it.
/// Gives the folder in which they ran.
#[cfg(unix)]
fn follow(heading: &str) -> tempfile::TempDir {
    let page = include_str!("../docs/experiments.md");
    let walk = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples"),
        folder.path().join("examples"),
    )
    .unwrap();
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_eggsel"));
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut output, mut lines_found) = (String::new(), 0);
    for (language, block) in walk.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
    {
        if language == "sh" {
            let mut shell = Command::new("sh");
            shell.args(["-ec", &format!("exec 2>&1\n{block}")]).current_dir(&folder);
            let done = run(shell.env("PATH", &path).env("XDG_CACHE_HOME", folder.path()), "");
            assert_eq!(done.status, 0, "{block}{}", done.stdout);
            output = done.stdout;
            continue;
        }
        for line in block.lines() {
            assert!(squeezed(&output).contains(&squeezed(line)), "no `{line}` in:\n{output}");
            lines_found += 1;
        }
    }
    assert!(lines_found >= 5);
    folder
}

#[test]
#[cfg(unix)]
#[ignore = "needs z3 or cvc5"]
fn the_worked_search_works_as_written() {
    assert!(!follow("A worked search").path().join("found.lisp.journal").exists());
}

#[test]
#[cfg(unix)]
fn the_worked_experiment_works_as_written() {
    let folder = follow("A worked experiment");
    let report = fs::read_to_string(folder.path().join("results/report.html")).unwrap();
    assert!(report.contains(
        ">carry-save</td><td class=\"text\">rule</td><td class=\"text\">mine.lisp:4</td><td>1</td><td>1</td>"
    ));
}
