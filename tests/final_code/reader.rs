//! Assembly as people save it, and assembly that cannot be read.

use super::common::{self, eggsel};
use super::{check_against, function, run};

const CODE: &str = "v_add_nc_u32 v0, 2 + 1, v0\ns_branch done\ns_trap 2\ndone:";

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = function("gfx1100", CODE);
    for text in [
        clean.clone(),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\t"),
        clean.replace('\n', "  ; why: \"é\n\n"),
        clean.replace('\n', " // so\n"),
        clean.replace("f:\n", "/* one\n two */ f: ").trim_end().to_owned(),
        clean.replace("v_add_nc_u32", "V_ADD_NC_U32_E32"),
    ] {
        assert_eq!(run(&text, &["--arg=vgpr0=4"]).succeeded(), "0x7\n", "{text:?}");
    }
}

#[test]
fn what_cannot_be_read_gets_its_line_and_a_way_forward() {
    for (code, mentions) in [
        (".macro twice\n.endm", ["<stdin>:5", "does not expand `.macro`", "llvm-mc"]),
        ("f:", ["<stdin>:5", "defined twice", "rename"]),
        (".amdhsa_kernel f", ["<stdin>:6", "ends inside", "cut short"]),
    ] {
        run(&function("gfx1100", code), &[]).failed(2, &mentions);
    }
    run(".text\n", &[]).failed(2, &["no function"]);
    eggsel(&["compile", "-"], &function("gfx1100", CODE)).failed(2, &["this is assembly", "--selected"]);
    let other = check_against(&common::function("SI_RETURN"), &function("gfx900", ""), &["--cpu=gfx1100"]);
    assert!(other.status == 2 && other.stderr.contains("the assembly is for gfx900"), "{}", other.stderr);
}

#[test]
fn damaged_assembly_gives_a_result_or_a_diagnostic() {
    let texts = common::files("tests/final_code/wrong", "s")
        .into_iter()
        .map(|path| std::fs::read_to_string(path).unwrap());
    let texts: Vec<String> = texts.chain([function("gfx1100", ".set a, a + 1\nv_mov_b32 v0, a")]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..60 {
        let mut words: Vec<&str> = texts[case % texts.len()].split(' ').collect();
        for _ in 0..3 {
            let [at, other] = [(); 2].map(|()| random.usize(..words.len()));
            words[at] = words[other];
        }
        let ran = run(&words.join(" "), &["--arg=vgpr0=1"]);
        assert!(ran.status == 0 || ran.stderr.starts_with("error: "), "{}\n{}", words.join(" "), ran.stderr);
    }
}
