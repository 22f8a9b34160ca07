//! Each mistake gets its cause, its place and a way out.

use crate::common::{eggsel, function};
use crate::{select, stage};

const HELP: &str = "= help: ";

#[track_caller]
fn is_told(input: &str, status: i32, mentions: &[&str]) {
    select(input).failed(status, &[mentions, &["--> <stdin>", HELP]].concat());
}

#[test]
fn an_empty_file() {
    for empty in ["", "\u{feff} \r\n"] {
        is_told(empty, 2, &["is empty", "-stop-after=irtranslator"]);
        eggsel(&["compile", "-", "--cpu", "hexagonv85"], empty).failed(2, &["is empty", HELP]);
    }
}

#[test]
fn a_truncated_file() {
    for name in ["whole.mir", "irtranslator.mir"] {
        let text = stage(name);
        // Until the return has been reached, and in the middle of it.
        let end = text.rfind("SI_RETURN").unwrap();
        let lines = text.match_indices('\n').map(|(at, _)| at + 1).filter(|&at| at <= end);
        for at in lines.chain((40..end).step_by(97)).chain([end + "SI_RETURN implicit $vgpr0".len()]) {
            let error = eggsel::Selector::new()
                .with_cpu("gfx1100")
                .select("cut", &text[..at])
                .unwrap_err()
                .to_string();
            assert!(error.contains("cut short"), "at {at} of {name}: {error}");
        }
    }
    let ir = include_str!("../../benches/inputs/hlx/mix.ll");
    eggsel(&["compile", "-", "--cpu", "hexagonv85"], &ir[..ir.find("\n}").unwrap()])
        .failed(2, &["cut short"]);
}

#[test]
fn ir_where_mir_is_wanted() {
    is_told(&stage("mixed.ll"), 2, &["LLVM IR, not MIR", "eggsel compile"]);
}

#[test]
fn mir_that_is_already_selected() {
    for selected in [select(&stage("whole.mir")).succeeded(), stage("selectiondag.mir")] {
        is_told(&selected, 2, &["already selected", "-start-before=finalize-isel"]);
    }
}

#[test]
fn another_architecture() {
    let x86 =
        stage("whole.mir").replace("amdgcn-amd-amdhsa", "x86_64-linux-gnu").replace("gfx1100", "x86-64");
    eggsel(&["select", "-"], &x86)
        .failed(2, &["another architecture, `x86_64-linux-gnu`", "amdgcn-amd-amdhsa"]);
    eggsel(&["select", "-", "--cpu", "hexagonv85"], &stage("whole.mir"))
        .failed(2, &["another architecture", HELP]);
    is_told(&function("%0:_(s32) = COPY $w0\nRET_ReallyLR"), 2, &["no register $w0", "another architecture"]);
}

#[test]
fn an_unknown_processor() {
    for (wrong, nearest) in [("gfx11000", "gfx1100"), ("GFX942", "gfx942"), ("hexagonv58", "hexagonv85")] {
        let hint = format!("did you mean `{nearest}`?");
        eggsel(&["select", "-", "--cpu", wrong], "").failed(2, &["unknown processor", &hint]);
        eggsel(&["select", "-"], &stage("whole.mir").replace("gfx1100", wrong)).failed(2, &[wrong, &hint]);
    }
    eggsel(&["select", "-"], &function("S_ENDPGM 0")).failed(2, &["names no processor", "--cpu"]);
}

#[test]
fn a_processor_at_odds_with_the_wave_size() {
    for name in ["whole.mir", "regbankselect.mir"] {
        eggsel(&["select", "-"], &stage(name).replace("gfx1100", "gfx942"))
            .failed(2, &["waves of 32 lanes", "has 64", HELP]);
    }
    eggsel(&["select", "-", "--cpu", "gfx942"], &stage("whole.mir"))
        .failed(2, &["written for gfx1100", "wave size"]);
    let asks = include_str!("../../examples/carry_save.mir")
        .replace("\"gfx1100\"", "\"gfx900\" \"target-features\"=\"+wavefrontsize32\"");
    eggsel(&["select", "-"], &asks).failed(2, &["waves of 32 lanes", "gfx900 has 64", HELP]);
}

const DIAMOND: &str = "
    %0:_(s32) = COPY $sgpr0
    %1:_(s1) = G_TRUNC %0
    G_BRCOND %1, %bb.2
  bb.1:
    %2:_(s32) = G_MUL %0, %0
  bb.2:";

#[test]
fn an_undefined_register() {
    is_told(&function("$vgpr0 = COPY %x(s32)"), 2, &["%x is never defined", ":6"]);
    is_told(
        &function("%0:_(s32) = G_ADD %1, %1\n%1:_(s32) = COPY $vgpr0"),
        2,
        &["%1 is read before", "line 7"],
    );
    is_told(&function(&format!("{DIAMOND}\n$vgpr0 = COPY %2")), 2, &["%2 is read before", ":12", "G_PHI"]);
    is_told(
        &function(&format!("{DIAMOND}\n%3:_(s32) = G_PHI %2, %bb.0, %2, %bb.1")),
        2,
        &["%2 is read before"],
    );
    is_told(&function("G_BR %bb.7"), 2, &["no block bb.7"]);
}

#[test]
fn a_register_defined_twice() {
    is_told(
        &function("%0:_(s32) = COPY $vgpr0\n%0:_(s32) = G_ADD %0, %0"),
        2,
        &["%0 is defined twice", ":7", "line 6"],
    );
}

#[test]
fn mismatched_types() {
    let mistakes = [
        "%9:_(s64) = G_ADD %0, %0",
        "%9:_(s32) = G_ADD %0(s16), %0",
        "%9:_(<2 x s32>) = G_ADD %pair, %0",
        "%9:_(s32) = G_SELECT %bit, %0, %pair",
        "%9:_(s1) = G_ICMP intpred(eq), %pair, %pair",
        "%9:_(s16) = G_TRUNC %pair",
        "%9:_(s32) = G_BITCAST %pair",
    ];
    for mistake in mistakes {
        let values =
            "%0:_(s32) = COPY $vgpr0\n%pair:_(<2 x s32>) = COPY $vgpr2_vgpr3\n%bit:_(s1) = G_TRUNC %0";
        is_told(&function(&format!("{values}\n{mistake}")), 2, &["mismatched types", ":9", "G_BITCAST"]);
    }
    is_told(
        &function(&format!("{DIAMOND}\n%3:_(s16) = G_PHI %0, %bb.0, %2, %bb.1")),
        2,
        &["mismatched types in G_PHI"],
    );
    is_told(&function("%0:_(q32) = COPY $vgpr0"), 2, &["cannot read the type"]);
}

#[test]
fn irreducible_control_flow() {
    is_told(
        &function(&format!("{DIAMOND}\nG_BRCOND %1, %bb.1\nbb.3:\nS_ENDPGM 0")),
        1,
        &["irreducible", "from IR"],
    );
}

#[test]
fn unstructured_divergent_control_flow() {
    let divergent = format!("{}\nS_ENDPGM 0", DIAMOND.replace("$sgpr0", "$vgpr0"));
    is_told(&function(&divergent), 1, &["unstructured divergent control flow", ":8", "from IR"]);
}

#[test]
fn several_bad_functions_are_all_reported() {
    let named =
        |name: &str, instructions: &str| function(instructions).replace("name: f", &format!("name: {name}"));
    let module = [
        named("unreadable", "= ="),
        named("good", "S_ENDPGM 0"),
        named("undefined", "$vgpr0 = COPY %0(s32)"),
        named("'un known'", "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.s.nonsense)"),
    ];
    let mentions =
        ["function `unreadable`", "| = =", "function `undefined`", "function `un known`", "<stdin>:27"];
    is_told(&module.concat(), 2, &mentions);
    let ir = "define half @one(half %x) {\n  %y = fadd half %x, %x\n  ret half %y\n}\ndefine i32 @two() {\n  ret i32 %no\n}\n";
    eggsel(&["compile", "-", "--cpu", "hexagonv85"], ir).failed(2, &["function `one`", "function `two`"]);
}

#[test]
fn a_missing_file() {
    eggsel(&["select", "no such file.mir"], "").failed(2, &["cannot read no such file.mir"]);
}
