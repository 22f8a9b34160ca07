//! Printing and parsing undo each other.

use quickcheck::{Arbitrary, Gen};

use super::*;
use crate::testing::check_property;

#[derive(Clone, Debug)]
struct Parts {
    defs: Vec<&'static str>,
    flags: &'static str,
    opcode: &'static str,
    uses: Vec<&'static str>,
    memory: &'static str,
}

const DEFS: [&str; 6] = ["%0:_(s32)", "%sum:_(<4 x p1>)", "%2:vgpr_32", "dead %3:sreg_32", "$vgpr0", "%4:_"];
const USES: [&str; 16] = [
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
        let text = format!("body: |\n  bb.0:\n    {written}\n");
        let body = Body::parse(Fields::parse(&text, 1).get("body").unwrap()).unwrap();
        let instr = &body.blocks[0].instrs[0];
        let texts = |operands: &[Operand<'_>]| {
            operands.iter().map(|operand| operand.text.to_owned()).collect::<Vec<_>>()
        };
        (instr.flags, instr.opcode, instr.memory, instr.line) == (parts.flags, parts.opcode, parts.memory, 3)
            && texts(instr.defs()) == parts.defs
            && texts(instr.uses()) == parts.uses
            && instr.to_string() == line(&parts.uses)
    }
    check_property(2000, property as fn(Parts, bool) -> bool);
}

#[test]
fn a_module_with_no_edits_is_written_as_it_was_read() {
    let saxpy = include_str!("../../../examples/saxpy.mir");
    for text in
        [saxpy.to_owned(), saxpy.replace('\n', "\r\n"), format!("# RUN: x\n{saxpy}\n---\n# why\nname: g\n")]
    {
        let (module, mut written) = (Module::parse(&text).unwrap(), String::new());
        for document in &module.functions {
            written.push_str(document.leader);
            Edits::default().apply(&document.fields(), &mut written);
        }
        assert_eq!(written + module.trailer, text);
    }
}
