//! `eggsel discover`.

mod common;

use std::fs;
use std::path::Path;

use common::{Run, eggsel, eggsel_command, function, run};

const CARRY_SAVE: &str = "examples/carry_save.mir";

/// `name`, which returns `%result` of `body`, on the arguments `%x` and `%y`.
fn returning(name: &str, body: &str) -> String {
    let arguments = "liveins: $vgpr0, $vgpr1\n%x:_(s32) = COPY $vgpr0\n%y:_(s32) = COPY $vgpr1";
    function(&format!("{arguments}\n{body}\n$vgpr0 = COPY %result\nSI_RETURN implicit $vgpr0"))
        .replace("name: f", &format!("name: {name}"))
}

fn field(at: u32, bits: u32) -> String {
    let mask = (1 << bits) - 1;
    let body = format!(
        "%at:_(s32) = G_CONSTANT i32 {at}
         %mask:_(s32) = G_CONSTANT i32 {mask}
         %moved:_(s32) = G_LSHR %x, %at
         %result:_(s32) = G_AND %moved, %mask"
    );
    returning("field", &body)
}

/// (x | y) + (x & y), which is x + y.
fn sum() -> String {
    returning("sum", "%or:_(s32) = G_OR %x, %y\n%and:_(s32) = G_AND %x, %y\n%result:_(s32) = G_ADD %or, %and")
}

/// Searches `text` for gfx1100, and writes `found.lisp` in `folder`.
fn discover(folder: &Path, text: &str, options: &[&str], threads: &str) -> (Run, String) {
    let (input, output) = (folder.join("input.mir"), folder.join("found.lisp"));
    fs::write(&input, text).unwrap();
    let mut command = eggsel_command(&["discover", "--cpu", "gfx1100", "--limit", "1"]);
    command.args(options).arg(input).arg("-o").arg(&output);
    let done = run(command.env("XDG_CACHE_HOME", folder).env("RAYON_NUM_THREADS", threads), "");
    (done, fs::read_to_string(output).unwrap_or_default())
}

#[test]
fn without_a_solver_nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = eggsel_command(&["discover", CARRY_SAVE, "-o"]);
    command.arg(folder.path().join("found.lisp")).env("PATH", folder.path());
    run(&mut command, "").failed(2, &["no solver", "z3"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn the_output_may_not_be_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input.mir");
    fs::write(&path, sum()).unwrap();
    eggsel(&["discover", path.to_str().unwrap(), "-o", path.to_str().unwrap()], "").failed(2, &["input.mir"]);
    assert_eq!(fs::read_to_string(path).unwrap(), sum());
}

#[test]
#[ignore = "needs z3 or cvc5"]
fn a_find_holds_for_other_constants() {
    let folder = tempfile::tempdir().unwrap();
    let without = ["--disable", "rewrites/amdgpu/bit-fields.lisp"];
    discover(folder.path(), &field(5, 7), &without, "2").0.succeeded();
    let rules = folder.path().join("found.lisp");
    let with = ["--cpu", "gfx1100", "--rules", rules.to_str().unwrap()];
    let select = |options: &[&str]| eggsel(&[&["select", "-"], &without[..], options].concat(), &field(9, 3));
    assert!(!select(&with[..2]).succeeded().contains("V_BFE_U32"));
    assert!(select(&with).succeeded().contains("V_BFE_U32_e64 %0, 9, 3"));
    eggsel(&[&["prove"], &with[..]].concat(), "").succeeded();
    eggsel(&[&["check", "-"], &without[..], &with].concat(), &field(9, 3)).succeeded();
}

#[test]
#[ignore = "needs z3 or cvc5"]
fn any_number_of_threads_gives_one_result_and_each_find_is_in_one_shard() {
    let folder = tempfile::tempdir().unwrap();
    let rules = |options: &[&str], threads| {
        let (done, rules) = discover(folder.path(), &sum(), options, threads);
        done.succeeded();
        rules
    };
    let whole = rules(&[], "1");
    assert!(whole.contains("V_ADD_U32"), "{whole}");
    assert_eq!(rules(&[], "3"), whole);
    let shards = ["1/2", "2/2"].map(|shard| rules(&["--shard", shard], "2"));
    assert_eq!(shards.iter().filter(|&shard| *shard == whole).count(), 1, "{shards:?}");
}

#[test]
#[cfg(unix)]
#[ignore = "needs z3 or cvc5"]
fn an_interrupted_run_goes_on_from_its_journal() {
    let folder = tempfile::tempdir().unwrap();
    let journal = folder.path().join("found.lisp.journal");
    fs::write(&journal, "my notes").unwrap();
    discover(folder.path(), &sum(), &[], "2").0.failed(2, &["in the way"]);
    assert_eq!(fs::read_to_string(&journal).unwrap(), "my notes");

    // A second name keeps the journal's lines, once the run has removed the first.
    fs::remove_file(&journal).unwrap();
    let kept = folder.path().join("kept");
    std::os::unix::fs::symlink(&kept, &journal).unwrap();
    let (_, whole) = discover(folder.path(), &sum(), &[], "2");
    let lines = fs::read_to_string(kept).unwrap();
    fs::write(&journal, format!("{lines}[[1,2,")).unwrap();
    let (done, again) = discover(folder.path(), &sum(), &[], "2");
    assert!(done.stderr.contains("going on after"), "{}", done.stderr);
    assert_eq!(again, whole);
    assert!(!journal.exists());

    // No search runs again: a journal that says each found nothing gives no rule.
    let emptied =
        |line: &str| line.split_once("],").map_or(line.to_owned(), |(key, _)| format!("{key}],null]"));
    fs::write(&journal, lines.lines().map(|line| emptied(line) + "\n").collect::<String>()).unwrap();
    let (_, none) = discover(folder.path(), &sum(), &[], "2");
    assert!(none.len() < whole.len(), "{none}");
}

#[test]
#[ignore = "needs llc and opt 22, and z3 or cvc5"]
fn meanings_need_no_input() {
    let options = ["--meanings", "--cpu", "hexagonv85", "--windows", "2", "--limit", "1", "-o", "-"];
    let report = eggsel(&[&["discover"], &options[..]].concat(), "");
    assert!(report.stderr.contains("meanings cost more than their instructions"), "{}", report.stderr);
    assert!(report.succeeded().starts_with("(version 1)"));
}
