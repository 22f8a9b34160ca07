//! What the simulator models beyond the meanings, on small selected functions.

use std::sync::OnceLock;

use super::Simulator;
use crate::arch::amdgpu::launch::{Convention, Launch, SHARED_BASE, run_grid};
use crate::llvm::mir::Module;
use crate::rules::lang::{self, Tables};
use crate::select::target::Source;
use crate::verify::execute::{Fill, Memory, Place, Region, Registers, Stop, StopKind};

/// The selector's.
pub fn tables(processor: &str) -> &'static Tables {
    static ALL: OnceLock<Vec<Tables>> = OnceLock::new();
    let load = |processor: &String| lang::load("amdgpu", processor, &[], &[]).unwrap();
    let all = ALL.get_or_init(|| lang::distinct_processors("amdgpu").iter().map(load).collect());
    all.iter().find(|tables| tables.processor == processor).unwrap()
}

/// One wave, with its lane numbers in `$vgpr0`.
pub struct Run {
    tables: &'static Tables,
    text: String,
    pub launch: Launch,
    memory: Memory,
}

impl Run {
    pub fn new(processor: &str, body: &str) -> Self {
        let tables = tables(processor);
        let body: String = body.lines().flat_map(|line| ["  ", line.trim(), "\n"]).collect();
        let mut launch = Launch::one_wave(tables.layout.lanes.into(), 1);
        launch.arguments.set("vgpr0", 0..tables.layout.lanes.into());
        Self {
            tables,
            text: format!("---\nname: test\nbody: |\n{body}...\n"),
            launch,
            memory: Memory::new(1, Fill::Zero),
        }
    }

    fn with_exec(mut self, exec: u64) -> Self {
        self.launch.exec = exec;
        self
    }

    fn with_seed(mut self, seed: u64) -> Self {
        self.launch.arguments.seed = seed;
        self
    }

    /// What the last wave returns.
    pub fn finish(&mut self) -> Result<Registers, Stop> {
        let module = Module::parse(&self.text).unwrap();
        let fields = module.functions[0].fields();
        let body = fields.body().unwrap();
        let source = Source { module: &module.ir, ir: None, fields: &fields, body: &body };
        let simulator = Simulator::new(source, self.tables)?;
        let convention = Convention::new(source, self.tables.layout.lanes.into());
        Ok(run_grid(&simulator, &convention, &mut self.launch, &mut self.memory)?.pop().unwrap())
    }

    fn lanes<const N: usize>(mut self, register: &str, lanes: [usize; N]) -> [u32; N] {
        let registers = self.finish().unwrap();
        lanes.map(|lane| registers.get(register, lane))
    }

    fn stop(mut self) -> StopKind {
        self.finish().unwrap_err().kind
    }
}

/// Straight-line code that leaves its result in `$vgpr1` or `$sgpr1`.
fn straight(processor: &str, lines: &str) -> Run {
    Run::new(processor, &format!("bb.0:\n{lines}\nSI_RETURN implicit $vgpr1, implicit $sgpr1"))
}

fn result(processor: &str, lines: &str) -> u32 {
    straight(processor, lines).lanes("vgpr1", [0])[0]
}

fn is_garbage(run: impl Fn() -> Run, register: &str, lane: usize) -> bool {
    let value = |seed| run().with_seed(seed).lanes(register, [lane]);
    (2..20).any(|seed| value(seed) != value(1))
}

#[test]
fn each_side_of_a_branch_brings_its_own_value_to_a_phi() {
    let body = "bb.0:
          %0:sreg_64 = V_CMP_LT_U32_e64 $vgpr0, 40, implicit $exec
          %1:vgpr_32 = IMPLICIT_DEF
          %2:sreg_64 = SI_IF %0, %bb.2
          S_BRANCH %bb.1
        bb.1:
          %3:vgpr_32 = V_ADD_U32_e64 $vgpr0, 100, 0
        bb.2:
          %4:vgpr_32 = PHI %1, %bb.0, %3, %bb.1
          %5:sreg_64 = SI_ELSE %2, %bb.4
        bb.3:
          %6:sreg_32 = S_MOV_B32 7
        bb.4:
          %7:vgpr_32 = PHI %4, %bb.2, %6, %bb.3
          SI_END_CF %5
          $vgpr1 = COPY %7
          SI_RETURN implicit $vgpr1";
    assert_eq!(Run::new("gfx942", body).lanes("vgpr1", [0, 39, 40, 63]), [100, 139, 7, 7]);
    assert_eq!(Run::new("gfx942", body).with_exec(1 << 3).lanes("vgpr1", [3]), [103]);
    assert_eq!(Run::new("gfx942", body).with_exec(1 << 50).lanes("vgpr1", [50]), [7]);
    assert_eq!(Run::new("gfx942", &body.replace("SI_END_CF %5", "")).stop(), StopKind::Illegal);
}

#[test]
fn a_lane_leaves_a_loop_with_its_vgprs_but_not_its_sgprs() {
    let after = |read: &str| {
        let body = format!(
            "bb.0:
              %0:sreg_32 = S_MOV_B32 0
            bb.1:
              %1:sreg_32 = PHI %0, %bb.0, %4, %bb.1
              %2:vgpr_32 = PHI %0, %bb.0, %4, %bb.1
              %3:sreg_32 = PHI %0, %bb.0, %6, %bb.1
              %4:sreg_32 = S_ADD_I32 %1, 1
              %5:sreg_32 = V_CMP_EQ_U32_e64 %1, $vgpr0
              %6:sreg_32 = SI_IF_BREAK %5, %3
              SI_LOOP %6, %bb.1
            bb.2:
              SI_END_CF %6
              $vgpr1 = COPY {read}
              SI_RETURN implicit $vgpr1"
        );
        Run::new("gfx1100", &body).lanes("vgpr1", [0, 5, 31])
    };
    assert_eq!(after("%2"), [0, 5, 31]);
    assert_eq!(after("%1"), [31, 31, 31]);
}

#[test]
fn phis_swap_in_parallel() {
    let body = "bb.0:
        bb.1:
          %0:sreg_32 = PHI 1, %bb.0, %1, %bb.1
          %1:sreg_32 = PHI 2, %bb.0, %0, %bb.1
          S_CMP_EQ_U32 %0, 1
          S_CBRANCH_SCC1 %bb.1
        bb.2:
          $sgpr1 = COPY %1
          SI_RETURN implicit $sgpr1";
    assert_eq!(Run::new("gfx1100", body).lanes("sgpr1", [0]), [1]);
}

#[test]
fn what_is_unspecified_is_garbage() {
    let half = "%0:vgpr_16 = V_MOV_B16_t16_e64 0, 1, 0\n$vgpr1 = REG_SEQUENCE %0, %subreg.lo16";
    assert!(is_garbage(|| straight("gfx1100", half), "vgpr1", 0));
    assert_eq!(result("gfx1100", half) & 0xffff, 1);
    let kept_half = "$vgpr1 = V_FMA_F16_gfx9_e64 0, 0, 0, 0, 0, 0, 0, 0, 0";
    assert!(is_garbage(|| straight("gfx942", kept_half), "vgpr1", 0));
    assert_eq!(result("gfx942", "$vgpr1 = V_SUB_U16_e64 0, 1, 0"), 0xffff);

    let inactive = "%0:vgpr_32 = V_MOV_B32_e32 1\n$sgpr1 = V_READLANE_B32 %0, 1";
    assert!(is_garbage(|| straight("gfx1100", inactive).with_exec(1), "sgpr1", 0));
    let clobbered = "S_CMP_EQ_U32 0, 0\n%0:sreg_32 = S_MIN_I32 1, 2\n$sgpr1 = S_CSELECT_B32 1, 0";
    assert!(is_garbage(|| straight("gfx1100", clobbered), "sgpr1", 0));
}

#[test]
fn a_comparison_clears_the_bits_of_inactive_lanes() {
    let run = straight("gfx1100", "$sgpr1 = V_CMP_NE_U32_e64 $vgpr0, 1").with_exec(0b1011);
    assert_eq!(run.lanes("sgpr1", [0]), [0b1001]);
}

#[test]
fn instructions_that_look_at_other_lanes() {
    let run = |lines| straight("gfx942", lines).with_exec(0xff << 32 | 0b1000);
    assert_eq!(run("$sgpr1 = V_READFIRSTLANE_B32 $vgpr0").lanes("sgpr1", [0]), [3]);
    assert_eq!(run("$sgpr1 = V_READLANE_B32 $vgpr0, 66").lanes("sgpr1", [0]), [2]);
    assert_eq!(run("$vgpr1 = V_WRITELANE_B32 9, 65, $vgpr0").lanes("vgpr1", [1, 3]), [9, 3]);
    assert_eq!(run("$vgpr1 = V_MBCNT_LO_U32_B32_e64 13, 10").lanes("vgpr1", [3, 32]), [12, 13]);
    assert_eq!(run("$vgpr1 = V_MBCNT_HI_U32_B32_e64 13, 10").lanes("vgpr1", [3, 35, 36]), [10, 12, 13]);
}

#[test]
fn short_encodings_and_modifiers() {
    let with = |lines: &str| result("gfx942", &format!("%0:vgpr_32 = V_MOV_B32_e32 2164392708\n{lines}"));
    // %0 is 0x81020304.
    assert_eq!(with("$vgpr1 = V_SUBREV_U32_e32 4, %0"), 0x8102_0300);
    assert_eq!(with("V_CMP_LT_I32_e32 %0, $vgpr0\n$vgpr1 = V_CNDMASK_B32_e32 5, %0"), 0x8102_0304);
    assert_eq!(with("$vgpr1 = V_ADD_U32_sdwa 16, %0, 0, %0, 0, 6, 0, 3, 4"), 0x0304 - 0x7f);
    assert_eq!(with("$vgpr1 = V_MOV_B32_sdwa 0, %0, 0, 1, 1, 3"), 0xffff_8100);
    assert_eq!(with("$vgpr1 = V_MOV_B32_sdwa 0, %0, 0, 2, 2, 0, implicit %0(tied-def 0)"), 0x8104_0304);
    assert_eq!(with("$vgpr1 = V_CVT_F32_F16_sdwa 1, %0, 0, 0, 6, 0, 5"), (258.0 / 16_777_216f32).to_bits());
    assert_eq!(with("$vgpr1 = V_PK_ADD_U16 4, %0, 0, 1, 0, 0, 0, 0, 0"), 0x0305_8103);
    // -|2.0| times -2.0, then clamped.
    assert_eq!(with("$vgpr1 = V_MUL_F32_e64 3, 1073741824, 1, 1073741824, 0, 0"), 4f32.to_bits());
    assert_eq!(with("$vgpr1 = V_MAX_F32_e64 0, 1073741824, 0, 0, -1, 0"), 1f32.to_bits());
}

#[test]
fn a_negative_literal_loses_its_high_word() {
    let high =
        |number| straight("gfx1100", &format!("$sgpr0_sgpr1 = S_MOV_B64 {number}")).lanes("sgpr1", [0]);
    assert_eq!((high(-16), high(-17)), ([u32::MAX], [0]));
}

#[test]
fn a_scalar_load_needs_aligned_memory_that_nothing_stored_to() {
    let load = |base: u32, offset: u32| {
        let lines = format!(
            "%0:sreg_64 = S_MOV_B64 {base}\n%1:vreg_64 = V_MOV_B64_PSEUDO 95\nGLOBAL_STORE_BYTE %1, $vgpr0, 0, 0
             %2:sgpr_256 = S_LOAD_DWORDX8_IMM %0, {offset}, 0\n$sgpr1 = COPY %2.sub7"
        );
        let mut run = straight("gfx1100", &lines);
        run.memory.preset(Place::global(128), &[5]);
        run
    };
    assert_eq!(load(96, 4).lanes("sgpr1", [0]), [5]);
    assert_eq!(load(98, 0).stop(), StopKind::Illegal);
    assert_eq!(load(64, 0).stop(), StopKind::Illegal);
}

#[test]
fn an_immediate_offset_is_not_part_of_the_base() {
    let flat = |base: u64, offset: u32| {
        let lines = format!("%0:vreg_64 = V_MOV_B64_PSEUDO {base}\n$vgpr1 = FLAT_LOAD_DWORD %0, {offset}, 0");
        let mut run = straight("gfx1100", &lines);
        run.memory.preset(Place { region: Region::Group(0), address: 16 }, &[5]);
        run.lanes("vgpr1", [0])
    };
    assert_eq!((flat(SHARED_BASE, 16), flat(SHARED_BASE - 48, 64)), ([5], [0]));

    let scratch = "%0:vgpr_32 = V_MOV_B32_e32 -64\n$vgpr1 = SCRATCH_LOAD_DWORD %0, 96, 0";
    assert_eq!(straight("gfx1100", scratch).stop(), StopKind::Illegal);

    let lines = "%0:sreg_64 = S_MOV_B64 8\n%1:vgpr_32 = V_MOV_B32_e32 -4\n$vgpr1 = GLOBAL_LOAD_DWORD_SADDR %0, %1, -2, 0";
    let mut unsigned_index = straight("gfx1100", lines);
    unsigned_index.memory.preset(Place::global(0x1_0000_0002), &[5]);
    assert_eq!(unsigned_index.lanes("vgpr1", [0]), [5]);
}

#[test]
fn waves_meet_at_a_barrier() {
    let lines = "%0:vgpr_32 = V_MOV_B32_e32 8\n%1:vgpr_32 = V_MOV_B32_e32 1\nDS_ADD_U32_gfx9 %0, %1, 4, 0
                 S_BARRIER\n%2:vreg_64 = DS_READ2_B32_gfx9 %0, 0, 1, 0\nDS_WRITE_B32_gfx9 %0, %2.sub1, 0, 0
                 $vgpr1 = COPY %2.sub0";
    let mut run = straight("gfx1100", lines);
    run.launch.block[0] = 40;
    assert_eq!(run.lanes("vgpr1", [0]), [40]);
}

#[test]
fn what_cannot_be_run_says_why() {
    let stop = straight("gfx1100", "$vgpr1 = V_MULLIT_F32_e64 0, 0, 0, 0, 0, 0, 0, 0").finish().unwrap_err();
    assert_eq!((stop.kind, stop.line), (StopKind::Unsupported, Some(5)));
    assert!(stop.reason.contains("V_MULLIT_F32_e64"));
    for line in [
        "$vgpr1 = V_ADD_F32_e64 0, 0, 0, 0, 0, 1",
        "$vgpr1 = COPY %0",
        "$vgpr1 = COPY $vgpr0_vgpr7",
        "S_BRANCH %bb.9",
        "V_ADD_U32_e64 1",
    ] {
        assert_eq!(straight("gfx1100", line).stop(), StopKind::Unsupported, "{line}");
    }
    assert_eq!(straight("gfx1100", "$sgpr1 = COPY $vgpr0").stop(), StopKind::Illegal);
    assert_eq!(Run::new("gfx1100", "bb.0:\nS_BRANCH %bb.0").stop(), StopKind::OutOfFuel);
}
