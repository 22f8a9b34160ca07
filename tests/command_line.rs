//! The `eggsel` command, without llc.

mod common;

use std::fs;

use common::{eggsel, eggsel_command, function, run};

const SAXPY: &str = include_str!("../examples/saxpy.mir");

const UNSELECTABLE: &str = "
    %0:_(s64) = COPY $vgpr0_vgpr1
    %1:_(s64) = G_FEXP %0
    $vgpr0_vgpr1 = COPY %1
    SI_RETURN implicit $vgpr0_vgpr1";

#[test]
fn select_runs_no_other_program() {
    let selected = run(eggsel_command(&["select", "-"]).env("PATH", ""), SAXPY).succeeded();
    insta::assert_snapshot!("saxpy", common::body(&selected));
}

#[test]
fn output_is_the_same_with_any_number_of_threads() {
    for path in common::files("benches/inputs", "mir") {
        let with = |jobs| eggsel(&["select", path.to_str().unwrap(), "--jobs", jobs], "").succeeded();
        assert_eq!(with("1"), with("4"));
    }
}

#[test]
fn a_refusal_names_the_function_the_instruction_and_the_line_and_leaves_files_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old.mir"), folder.path().join("new.json"));
    fs::write(&old, "precious").unwrap();
    let arguments =
        ["select", "-", "--cpu", "gfx942", "-o", old.to_str().unwrap(), "--stats", new.to_str().unwrap()];
    eggsel(&arguments, &function(UNSELECTABLE))
        .failed(1, &["G_FEXP", "function `f`", "<stdin>:7", "%1:_(s64) = G_FEXP %0"]);
    assert_eq!(fs::read_to_string(&old).unwrap(), "precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn output_is_not_written_if_the_statistics_cannot_be() {
    let folder = tempfile::tempdir().unwrap();
    let (output, stats) = (folder.path().join("out.mir"), folder.path().join("missing/stats.json"));
    let arguments = ["select", "-", "-o", output.to_str().unwrap(), "--stats", stats.to_str().unwrap()];
    eggsel(&arguments, SAXPY).failed(2, &["cannot write", "stats.json"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn statistics_give_cost_size_and_time() {
    let stats =
        eggsel(&["select", "-", "-o", "/dev/null", "--stats", "-", "--effort", "fast"], SAXPY).succeeded();
    let stats: serde_json::Value = serde_json::from_str(&stats).unwrap();
    assert_eq!(
        (&stats["version"], &stats["effort"], &stats["functions"][0]["name"]),
        (&1.into(), &"fast".into(), &"saxpy".into())
    );
    assert!(stats["cost"].as_u64().unwrap() <= stats["greedy_cost"].as_u64().unwrap());
    assert!(stats["nodes"].as_u64().unwrap() >= stats["classes"].as_u64().unwrap());
    assert!(stats["seconds"]["extract"].is_f64());
}

#[test]
fn spans_show_only_when_asked_for() {
    assert_eq!(eggsel(&["select", "-"], SAXPY).stderr, "");
    let verbose = eggsel(&["select", "-", "-v"], SAXPY).stderr;
    assert!(verbose.contains("saxpy") && verbose.contains("saturate"), "{verbose}");
    let logged = run(eggsel_command(&["select", "-"]).env("RUST_LOG", "eggsel=info"), SAXPY).stderr;
    assert!(logged.contains("saxpy") && !logged.contains("saturate"), "{logged}");
}

#[test]
fn a_missing_llc_says_what_to_install() {
    run(eggsel_command(&["compile", "-"]).env("PATH", ""), SAXPY)
        .failed(2, &["llc-22", "apt-get install llvm-22"]);
}

#[cfg(unix)]
#[test]
fn another_version_of_llc_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let (script, llc) = (folder.path().join("script"), folder.path().join("old llc"));
    fs::write(&script, "#!/bin/sh\necho 'Debian LLVM version 14.0.6'\n").unwrap();
    // A file that this process wrote may still be open in another test's child, and so not executable.
    run(std::process::Command::new("install").args([&script, &llc]), "").succeeded();
    eggsel(&["compile", "-", "--llc", llc.to_str().unwrap()], SAXPY)
        .failed(2, &["LLVM 14.0.6", "apt-get install llvm-22"]);
}

#[test]
fn a_cpu_line_names_the_processor_unless_the_option_does() {
    let plain = function(
        "%0:_(s32) = COPY $vgpr0\n %1:_(s32) = G_FADD %0, %0\n $vgpr0 = COPY %1\n SI_RETURN implicit $vgpr0",
    );
    let cpu_in = |arguments: &[&str]| {
        let output = tempfile::NamedTempFile::new().unwrap();
        let arguments = [arguments, &["-", "-o", output.path().to_str().unwrap(), "--stats", "-"]].concat();
        let stats = eggsel(&arguments, &format!("# cpu: gfx942\n{plain}")).succeeded();
        serde_json::from_str::<serde_json::Value>(&stats).unwrap()["cpu"].clone()
    };
    for command in [&["select"][..], &["compile", "--emit", "mir"]] {
        assert_eq!(cpu_in(command), "gfx942");
        assert_eq!(cpu_in(&[command, &["--cpu", "gfx1100"]].concat()), "gfx1100");
    }
}
