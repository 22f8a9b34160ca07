//! What kernels spend their time on: branches, loops, shuffles, addresses and arguments.
//!
//! Each file of `tests/kernels/` says in its first lines what the assembly must have and lack, on which processors.

mod common;

use common::{eggsel, files};

#[test]
#[ignore = "needs llc-22"]
fn each_kernel_has_the_fast_form_and_runs_right() {
    for path in files("tests/kernels", "ll") {
        let (source, name) = (std::fs::read_to_string(&path).unwrap(), path.to_str().unwrap());
        let expectations = source.lines().filter_map(|line| line.strip_prefix("; gfx")?.split_once(": "));
        assert!(expectations.clone().count() > 0, "{name} expects nothing");
        for (number, claims) in expectations {
            let cpu = format!("--cpu=gfx{number}");
            let assembly = eggsel(&["compile", name, &cpu, "--verify"], "").succeeded();
            let in_loops =
                assembly.split("\n.LBB").filter(|block| block.split("\n\t").next().unwrap().contains("Loop"));
            let in_loops: String = in_loops.map(|block| block.split("\n; %bb").next().unwrap()).collect();
            for claim in claims.split("; ") {
                let (claim, code) =
                    claim.strip_suffix(" in loops").map_or((claim, &assembly), |claim| (claim, &in_loops));
                let (count, text) = claim.split_once(' ').unwrap();
                assert!(code.contains('\t'), "{name} has no loop");
                assert_eq!(code.matches(text).count().to_string(), count, "{name} {cpu}: {text}\n{assembly}");
            }
            eggsel(&["check", name, &cpu], "").succeeded();
        }
    }
}
