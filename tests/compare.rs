//! `eggsel compare`.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{AWKWARD_NAME, Run, awkward_function, eggsel, eggsel_command, function, run};
use serde_json::Value;

const FINE: &str = "
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = G_ADD %0, %0
    $vgpr0 = COPY %1
    SI_RETURN implicit $vgpr0";
const UNSELECTABLE: &str = "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.s.nonsense)";

/// Three files of four functions, one of which cannot be selected.
fn corpus() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("in")).unwrap();
    let files = [
        ("a", function(UNSELECTABLE) + &awkward_function(FINE)),
        ("b", include_str!("../examples/saxpy.mir").to_owned()),
        ("c", function(FINE).replace("name: f", "name: '=1+1'")),
    ];
    files
        .iter()
        .for_each(|(name, text)| fs::write(folder.path().join(format!("in/{name}.mir")), text).unwrap());
    folder
}

/// With no llc to be found.
fn compare(folder: impl AsRef<Path>, arguments: &[&str]) -> Run {
    let mut command = eggsel_command(&[&["compare", "--cpu", "gfx1100"], arguments].concat());
    run(command.current_dir(folder).env("PATH", ""), "")
}

fn rows(folder: impl AsRef<Path>) -> Vec<Value> {
    let text = fs::read_to_string(folder.as_ref().join("results.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn untimed(mut rows: Vec<Value>) -> Vec<Value> {
    rows.iter_mut().for_each(|row| row["seconds"] = Value::Null);
    rows
}

#[test]
fn a_failing_function_is_counted_and_the_others_are_measured() {
    let folder = corpus();
    let table = compare(&folder, &["in", "--out", "out", "--variant", "small=--cost 'size'"]).succeeded();
    let words = |start: &str| {
        table.lines().find(|line| line.starts_with(start)).unwrap().split_whitespace().collect::<Vec<_>>()
    };
    assert_eq!(words("gfx1100"), ["gfx1100", "egraph", "greedy", "small"]);
    assert_eq!(
        [words("measured"), words("failed")],
        [["measured", "3", "3", "3"], ["failed", "1", "1", "1"]]
    );
    let rows = rows(folder.path().join("out"));
    assert!(rows.iter().all(|row| row["version"] == 1 && row["error"].is_null() == row["cost"].is_u64()));
    assert!(rows[0]["error"].as_str().unwrap().contains("s.nonsense"));
}

#[test]
fn names_stay_text() {
    let folder = corpus();
    compare(&folder, &["in", "--out", "out", "--variant", "</script><b>=--effort fast"]).succeeded();
    let report = fs::read_to_string(folder.path().join("out/report.html")).unwrap();
    assert!(report.contains("&lt;b&gt;&quot;x&quot;,y") && !report.contains("<b>"));
    let mut table = csv::Reader::from_path(folder.path().join("out/results.csv")).unwrap();
    let names: Vec<_> = table.records().map(|record| record.unwrap()[2].to_owned()).collect();
    assert!(names.contains(&AWKWARD_NAME.into()) && names.contains(&"'=1+1".into()), "{names:?}");
}

#[test]
fn a_run_goes_on_from_what_is_whole_and_still_true() {
    let folder = corpus();
    let (out, again) =
        (folder.path().join("out"), || compare(&folder, &["in", "--out", "out", "--costs", "costs"]));
    fs::write(folder.path().join("costs"), "(version 1)").unwrap();
    again().succeeded();
    let first = rows(&out);
    // The first variant's two rows of the first file, one of the second's, and half a line.
    let cut =
        first[..3].iter().map(|row| format!("{row}\n")).collect::<String>() + &first[3].to_string()[..40];
    fs::write(out.join("results.jsonl"), cut).unwrap();
    assert!(again().stderr.contains("2 results were kept"));
    assert_eq!(untimed(rows(&out)), untimed(first));

    fs::write(folder.path().join("in/c.mir"), function(FINE)).unwrap();
    assert!(again().stderr.contains("6 results were kept"));
    fs::write(folder.path().join("costs"), "(version 1) (cost V_* 1)").unwrap();
    assert!(!again().stderr.contains("kept"));

    fs::write(out.join("results.jsonl"), "{\"version\":2}\n").unwrap();
    again().failed(2, &["results.jsonl:1", "version 2"]);
}

#[test]
fn shards_merge_into_the_whole_once_all_are_there() {
    let folder = corpus();
    let merge = || compare(&folder, &["--merge", "parts", "--out", "parts"]);
    let table = compare(&folder, &["in", "--out", "whole"]).succeeded();
    for shard in ["1/4", "4/4", "3/4"] {
        compare(&folder, &["in", "--out", "parts", "--shard", shard]).succeeded();
    }
    merge().failed(2, &["shard 2/4 is missing"]);
    compare(&folder, &["in", "--out", "parts", "--shard", "2/4"]).succeeded();
    assert!(merge().succeeded().lines().take(4).eq(table.lines().take(4)));
    assert_eq!(untimed(rows(folder.path().join("parts"))), untimed(rows(folder.path().join("whole"))));
}

#[test]
fn mistakes_in_the_options_stop_the_run() {
    let folder = corpus();
    let with = |options: &[&str]| compare(&folder, &[&["in", "--out", "out"], options].concat());
    with(&["--variant", "mine"]).failed(2, &["NAME=OPTIONS"]);
    with(&["--variant", "mine=--efort fast"]).failed(2, &["--efort"]);
    with(&["--variant", "greedy="]).failed(2, &["already a variant"]);
    with(&["--variant", "mine=--disable no-such-rule"]).failed(2, &["no-such-rule"]);
    with(&["--baseline", "mine"]).failed(2, &["egraph, greedy"]);
    with(&["--shard", "0/2"]).failed(2, &["from 1 to N"]);
}

#[test]
#[ignore = "needs llc"]
fn assembly_is_measured_for_each_function_and_selector() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("three.ll");
    let others = r#"
        define i32 @"<b>\22x\22,y"(i32 %x) { ret i32 %x }
        define void @untranslatable(i128 %wide) {
          call void asm sideeffect "", "v"(i128 %wide)
          ret void
        }"#;
    fs::write(&input, include_str!("../examples/carry_save.ll").to_owned() + others).unwrap();
    let out = folder.path().to_str().unwrap();
    eggsel(&["compare", input.to_str().unwrap(), "--out", out], "").succeeded();
    let rows = rows(out);
    let row = |function: &str, variant: &str| {
        rows.iter().find(|row| row["function"] == function && row["variant"] == variant).unwrap()
    };
    for variant in ["egraph", "greedy", "globalisel", "selectiondag"] {
        let figures = ["instructions", "issue", "vgprs", "scratch"]
            .map(|name| row("carry_save", variant)[name].as_u64());
        assert_eq!(figures, [3, 3, 3, 0].map(Some), "{variant}");
        assert_eq!(row(AWKWARD_NAME, variant)["instructions"], 0);
        assert_eq!(row("untranslatable", variant)["error"].is_null(), variant == "selectiondag");
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_sorts_the_table_and_shows_the_code() {
    let folder = corpus();
    compare(&folder, &["in/a.mir", "--out", "out"]).succeeded();
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--dump-dom",
    ]);
    if run(Command::new("id").arg("-u"), "").succeeded().trim() == "0" {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}/profile", folder.path().display()));
    let page = run(browser.arg(folder.path().join("out/report.html")), "").succeeded();
    assert!(page.contains(r#"<code class="shown">&lt;b&gt;"x",y</code>"#), "{page}");
    assert!(
        page.contains("aria-sort=\"ascending\">\u{394} egraph")
            && page.contains("SI_RETURN implicit $vgpr0\n</span>")
    );
}

#[test]
fn hlx_is_measured_in_words_and_packets_with_no_llc() {
    let out = tempfile::tempdir().unwrap();
    let mut command = eggsel_command(&["compare", "benches/inputs/hlx", "--cpu", "hexagonv85", "--out"]);
    let table = run(command.arg(out.path()).env("PATH", ""), "").succeeded();
    assert!(table.contains("mean packets") && table.contains("wins in words"), "{table}");
    for row in rows(&out) {
        let packets = row["assembly"].as_str().unwrap().matches('{').count() as u64;
        assert!(row["packets"] == packets && row["words"].as_u64() > Some(packets), "{row}");
    }
}
