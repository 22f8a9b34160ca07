//! Reading and printing undo each other, templates are filled, and the validator finds each kind of fault.

use quickcheck::{Arbitrary, Gen};

use super::*;
use crate::testing::check_property;

fn read(text: &str) -> Body<'_> {
    Body::read(text::lines(text, 1)).unwrap()
}

#[derive(Clone, Debug)]
struct Parts {
    defs: Vec<&'static str>,
    flags: &'static str,
    opcode: &'static str,
    uses: Vec<&'static str>,
    memory: &'static str,
}

const DEFS: [&str; 6] = ["%0:_(s32)", "%sum:_(<4 x p1>)", "%2:vgpr_32", "dead %3:sreg_32", "$vgpr0", "%4:_"];
const USES: [&str; 18] = [
    "implicit %2(tied-def 0)",
    "18446744073709551615",
    "%0",
    "%0(s32)",
    "killed %2.sub1",
    "implicit-def dead $scc",
    "i64 -5",
    "float 1.500000e+00",
    "intpred(eq)",
    "intrinsic(@llvm.amdgcn.rcp)",
    "shufflemask(0, undef, 2)",
    "%bb.3",
    "%stack.0.a.b",
    "%subreg.sub0",
    "@\"a, b = c :: d; e\"",
    "target-flags(amdgpu-rel32-lo) @g + 4",
    "&\"v_nop ; (\"",
    "7",
];
const MEMORY: [&str; 4] = [
    "",
    "(load (s32) from %ir.\"p;q\", addrspace 1)",
    "(store (s8) into `ptr getelementptr (i8, ptr @g, i32 1)`), (load (s8))",
    "(\"amdgpu-noclobber\" load syncscope(\"agent\") monotonic (s64))",
];

impl Arbitrary for Parts {
    fn arbitrary(random: &mut Gen) -> Self {
        let mut some = |from: &[&'static str], most: usize| -> Vec<_> {
            (0..usize::arbitrary(random) % (most + 1)).map(|_| *random.choose(from).unwrap()).collect()
        };
        Self {
            defs: some(&DEFS, 3),
            uses: some(&USES, 6),
            flags: random.choose(&["", "nsw", "nuw nusw inbounds", "frame-setup"]).unwrap(),
            opcode: random.choose(&["G_ADD", "COPY", "V_ADD_F16_t16_e64"]).unwrap(),
            memory: random.choose(&MEMORY).unwrap(),
        }
    }
}

#[test]
fn an_instruction_parses_into_its_parts_and_prints_as_it_was() {
    fn property(parts: Parts, is_annotated: bool) -> bool {
        let line = |uses: &[&str]| {
            let (defs, uses) = (parts.defs.join(", "), uses.join(", "));
            let words =
                [defs.as_str(), if parts.defs.is_empty() { "" } else { "=" }, parts.flags, parts.opcode];
            let rest = [uses.as_str(), if parts.memory.is_empty() { "" } else { "::" }, parts.memory];
            words.into_iter().chain(rest).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let annotated = [&parts.uses[..], &["debug-location !7"]].concat();
        let written = if is_annotated { line(&annotated) + " ; it's = (a remark" } else { line(&parts.uses) };
        let text = format!("  bb.0:\n    {written}\n");
        let body = read(&text);
        let instr = &body.blocks[0].instrs[0];
        let texts =
            |operands: &[Operand<'_>]| operands.iter().map(|operand| operand.to_string()).collect::<Vec<_>>();
        (instr.flags, instr.opcode, instr.memory, instr.line) == (parts.flags, parts.opcode, parts.memory, 2)
            && texts(instr.defs()) == parts.defs
            && texts(instr.uses()) == parts.uses
            && instr.to_string() == line(&parts.uses)
    }
    check_property(2000, property as fn(Parts, bool) -> bool);
}

#[test]
fn a_body_prints_as_llc_wrote_it() {
    let text = "  bb.0.entry (align 4):
    successors: %bb.1(0x40000000), %bb.0(0x40000000)
    liveins: $vgpr0, $sgpr0_sgpr1
\x20\x20
    %0:_(s32) = nsw G_FREEZE $vgpr0, debug-location !7 :: (load (s32))
\x20\x20
  bb.1 (%ir-block.3):
    successors:
\x20\x20
    SI_RETURN debug-location !8
";
    assert_eq!(print_body(&read(text).blocks), format!("|\n{text}"));
}

#[test]
fn a_label_says_whether_it_is_from_ir() {
    let is_from_ir = |line| Label::read(line).map(|label| label.is_from_ir);
    assert_eq!(["bb.1.if.then:", "bb.1 (%ir-block.0):", "bb.1.odd name:"].map(is_from_ir), [Some(true); 3]);
    assert_eq!(["bb.1:", "bb.1: ; a.b", "bb.1 (align 4):"].map(is_from_ir), [Some(false); 3]);
    assert_eq!(["bb.1", "bb.x:"].map(is_from_ir), [None; 2]);
}

#[test]
fn nothing_after_a_register_is_dropped_in_silence() {
    for text in ["%0 %1", "%0 + 4", "%0.sub0.sub1", "%0(tied-def)", "%0 \u{e9}", "%"] {
        assert!(Operand::read(text).is_err(), "{text}");
    }
}

/// `?a` stands for a modifier and a register, `?a!` for its field, `#n` for 4, and `#at` for `sub1`.
fn filled(line: &str) -> (bool, crate::error::Result<String>) {
    let mut template = MirTemplate::with_names(["?a", "#n", "#at"]);
    template.add_line(line);
    let instr = template.lines[0].fill(|placeholder: Placeholder, _, out: &mut Vec<_>| {
        out.extend(match (placeholder.index, placeholder.is_field) {
            (0, false) => vec![BuiltOperand::number(1), BuiltOperand::numbered(7)],
            (0, true) => vec![BuiltOperand::number(6)],
            (1, _) => vec![BuiltOperand::number(4)],
            _ => vec![BuiltOperand::text("sub1")],
        });
        Ok(())
    });
    (template.lines[0].typed().is_some(), instr.map(|instr| instr.to_string()))
}

#[test]
fn a_template_is_filled_wherever_its_placeholders_stand() {
    for (line, is_typed, expected) in [
        ("nofpexcept V_X ?a, #n, ?a!, implicit $exec", true, "nofpexcept V_X 1, %7, 4, 6, implicit $exec"),
        ("$m0 = COPY ?a.#at(tied-def 0)", true, "$m0 = COPY 1, %7.sub1(tied-def 0)"),
        ("V_X#n @g + #n, %subreg.#at :: (load (s#n))", false, "V_X4 @g + 4, %subreg.sub1 :: (load (s4))"),
        ("V_X -#n, #n0", false, "V_X -4, sub1"),
    ] {
        let (typed, text) = filled(line);
        assert_eq!((typed, text.unwrap().as_str()), (is_typed, expected));
    }
    assert!(filled("COPY #n.sub1").1.unwrap_err().reason().contains("the subregister sub1 of `4`"));
}

#[test]
fn the_validator_finds_each_kind_of_fault() {
    let verdict = |text: &str| validate(&read(&text.replace(" / ", "\n")).blocks);
    assert_eq!(verdict("bb.0: / %0:v = PHI %1, %bb.0 / %1:v = X %0, undef %2 / B %bb.0"), Ok(()));
    for (text, fault) in [
        ("bb.0: / bb.0:", "two blocks"),
        ("bb.0: / B %bb.1", "does not exist"),
        ("bb.0: / successors: %bb.1", "does not exist"),
        ("bb.0: / X / %0:v = PHI", "a phi after"),
        ("bb.0: / %0 = X", "no class"),
        ("bb.0: / %0:v = X / INLINEASM def %0:v", "defined twice"),
        ("bb.0: / X %0", "never defined"),
        ("bb.0: / %0:v = X %0", "before it is defined"),
    ] {
        assert!(verdict(text).is_err_and(|found| found.contains(fault)), "{text}");
    }
    let mut block = BuiltBlock::new(Label::numbered(0), 0);
    block.instrs.push(BuiltInstr::copy_of(OperandKind::Placeholder(Placeholder::new(0))));
    assert!(validate(&[block]).is_err_and(|found| found.contains("no register")));
}
