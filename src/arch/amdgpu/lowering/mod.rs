//! AMDGPU's calling convention, structured control flow, symbols and function fields.

mod addresses;
mod arguments;
mod buffers;
mod calls;
mod control;
pub(super) mod direct;
pub(super) mod features;
mod fences;
mod fields;
mod images;
mod indexing;
mod kernel_arguments;
mod lane_moves;
mod lds_loads;
mod lifetimes;
mod modes;
mod operands;
mod preloading;
mod registers;
mod scalar_buffers;
mod segments;
mod signatures;
mod waterfall;

use crate::select::ssa::ValueId;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::llvm::mir::{Edits, Fields, IrEdits, IrFunction};
use crate::machine::{Instr, MemoryOperand, OwnedInstr, OwnedOperand};
use crate::rules::lang::{LocationId, Modes, Tables};
use crate::select::import::{Branch, Importer, Lowering};
use crate::select::ssa::{self, Fixed, held_in};
use crate::select::target::Source;

use super::raise;
use features::feature;

/// The state of importing one function.
struct AmdgpuLowering<'s, 'a> {
    source: Source<'s, 'a>,
    /// The field `machineFunctionInfo`, and `argumentInfo` under it.
    info: Fields<'a>,
    arguments: Fields<'a>,
    tables: &'s Tables,
    sgpr: LocationId,
    vgpr: LocationId,
    /// `None` where accumulators are no location of their own.
    agpr: Option<LocationId>,
    lane_mask: LocationId,
    /// The physical registers and the windows that are read on entry, and their values.
    live_ins: Vec<(String, ValueId)>,
    /// By the register that it defines: the bytes that a load of a kernel's arguments reads.
    argument_loads: FxHashMap<u32, Range<u64>>,
    preload: Option<preloading::Preload>,
    /// The words of the arguments that each wide load reads when the kernel starts.
    windows: Vec<Range<u64>>,
    /// The control-flow intrinsic that waits for its branch.
    pending: Option<control::Pending>,
    /// The start of a call, and the copies of its arguments so far. They wait here, so that a waterfall loop can repeat them.
    outgoing: Option<Vec<OwnedInstr>>,
    /// The physical registers that the last call or inline assembly wrote, and their values.
    written: Vec<(String, ValueId)>,
    has_calls: bool,
    scalar_loads: Vec<scalar_buffers::ScalarLoad>,
    segments: Option<segments::Segments>,
    direct_tables: Option<Arc<Tables>>,
    /// How many temporaries have been made.
    temporaries: u32,
    /// By line: the scope of each fence, as llc will number it.
    fence_scopes: Option<FxHashMap<u32, usize>>,
    stack_objects: Option<lifetimes::StackObjects<'a>>,
    /// The globals that the IR must gain.
    globals: Vec<String>,
}

pub(super) fn lowering<'s>(source: Source<'s, '_>, tables: &'s Tables) -> Result<Box<dyn Lowering + 's>> {
    signatures::refuse_bfloat_vectors(source)?;
    features::refuse_unmodelled(source, tables)?;
    features::check_code_object_version(source, tables)?;
    modes::refuse_unmodelled(source)?;
    let location = |name: &str| tables.location_named(name).expect("the built-in files declare it");
    let (sgpr, vgpr, lane_mask) = (location("s"), location("v"), location("mask"));
    let info = source.fields.nested("machineFunctionInfo");
    let arguments = info.nested("argumentInfo");
    let mut function = AmdgpuLowering {
        source,
        info,
        arguments,
        tables,
        sgpr,
        vgpr,
        agpr: tables.location_named("a"),
        lane_mask,
        live_ins: Vec::new(),
        argument_loads: FxHashMap::default(),
        preload: None,
        windows: Vec::new(),
        pending: None,
        outgoing: None,
        written: Vec::new(),
        has_calls: false,
        scalar_loads: Vec::new(),
        segments: None,
        direct_tables: None,
        temporaries: 0,
        fence_scopes: None,
        stack_objects: None,
        globals: Vec::new(),
    };
    function.check_scratch_is_reachable()?;
    function.argument_loads = function.find_argument_loads();
    function.preload = function.plan_preload();
    function.windows = function.plan_windows();
    Ok(Box::new(function))
}

pub(super) fn is_kernel(ir: IrFunction<'_, '_>) -> bool {
    ir.has_keyword("amdgpu_kernel") || ir.has_keyword("spir_kernel")
}

impl AmdgpuLowering<'_, '_> {
    fn is_hsa(&self) -> bool {
        self.source.runs_on("amdhsa")
    }

    fn is_for_graphics_runtime(&self) -> bool {
        self.source.runs_on("amdpal") || self.source.runs_on("mesa3d")
    }
}

impl Lowering for AmdgpuLowering<'_, '_> {
    fn modes(&self) -> Modes {
        modes::of_function(self.source, &self.info, self.tables)
    }

    fn instruction<'i>(&mut self, importer: &mut Importer<'_, 'i>, instr: &Instr<'i>) -> Result<bool> {
        match instr.name() {
            "LIFETIME_START" | "LIFETIME_END" => self.import_lifetime_marker(importer, instr)?,
            "G_FENCE" => self.import_fence(importer, instr)?,
            "llvm.amdgcn.global.load.lds" | "llvm.amdgcn.load.to.lds" => {
                self.global_to_lds(importer, instr)?
            }
            "G_TRAP" | "G_UBSANTRAP" | "G_DEBUGTRAP" => {
                let has_handler = self.is_hsa() && feature(self.source, "trap-handler") != Some(false);
                let key = format!("{}{}", instr.opcode, if has_handler { ".hsa" } else { "" });
                return self.import_direct(importer, instr, &key);
            }
            "S_ENDPGM" | "SI_RETURN" | "SI_RETURN_TO_EPILOG"
                if instr.uses().iter().all(|operand| operand.register().is_none()) =>
            {
                importer.push_exit(Fixed::new([instr.owned()]));
            }
            _ => {
                return Ok(self.import_register(importer, instr)?
                    || self.import_argument(importer, instr)?
                    || self.import_argument_load(importer, instr)?
                    || self.import_lane_move(importer, instr)?
                    || self.import_indexing(importer, instr)?
                    || self.import_control(importer, instr)?
                    || self.import_address(importer, instr)?);
            }
        }
        Ok(true)
    }

    fn last_resort<'i>(&mut self, importer: &mut Importer<'_, 'i>, instr: &Instr<'i>) -> Result<bool> {
        let is_known = self.import_call(importer, instr)?
            || self.import_direct(importer, instr, instr.name())?
            || self.import_buffer(importer, instr)?
            || self.import_image(importer, instr)?;
        Ok(is_known)
    }

    fn resolve_pointer(&self, importer: &mut Importer<'_, '_>, space: u8, pointer: ValueId) -> (u8, ValueId) {
        self.widen_short_pointer(importer, space, pointer)
    }

    fn finish(&mut self, function: &mut ssa::Function<'_>) -> Result<()> {
        self.name_scratch_resource(function);
        self.spread_scalar_loads(function)?;
        self.add_waterfalls(function)
    }

    fn divergent_branch(&mut self, importer: &mut Importer<'_, '_>, branch: &Branch<'_, '_>) -> Result<bool> {
        self.import_branch(importer, branch)
    }

    /// llc marks each branch that it found uniform, and structures the others. It knows more than the MIR says,
    /// such as which arguments are `inreg`.
    fn has_uniform_branches(&self) -> bool {
        let is_marked = |line: &str| {
            line.starts_with("br i1 ")
                && ["!amdgpu.uniform", "!structurizecfg.uniform"].iter().any(|mark| line.contains(mark))
        };
        self.source.is_from_ir() && self.source.ir.is_some_and(|ir| ir.body_lines().any(is_marked))
    }

    fn computes_in_inactive_lanes(&self) -> bool {
        let widens =
            |name: &str| name.ends_with(".wwm") || name.ends_with(".wqm") || name.ends_with(".whole.wave");
        self.source.body.instrs().filter_map(Instr::intrinsic).any(widens)
    }

    fn jump(&self, label: OwnedOperand) -> Fixed {
        Fixed::new([OwnedInstr::new("S_BRANCH").with(label)])
    }

    fn pin(&self, copy: ValueId, value: ValueId) -> Fixed {
        // llc may fold this copy between VGPRs. It leaves alone the one that brought the value from an SGPR.
        Fixed::new([OwnedInstr::copy_of(held_in(value, self.vgpr)).reading("$exec")])
            .defining(copy, self.vgpr)
    }

    fn is_unclobbered(&self, operand: &MemoryOperand<'_>) -> bool {
        operand.has("\"amdgpu-noclobber\"")
    }

    fn live_ins(&self) -> Vec<String> {
        self.live_ins
            .iter()
            .map(|(name, _)| name.clone())
            .filter(|name| name.starts_with('$') && !name.starts_with("$src_") && !name.starts_with("$ttmp"))
            .collect()
    }

    fn edit_fields(&self, edits: &mut Edits) {
        self.keep_padding_sgprs(edits);
        self.declare_preload(edits);
        self.drop_callee_arguments(edits);
        self.name_stack_registers(edits);
        self.cap_fixed_stack_alignment(edits);
        self.forbid_output_modifiers(edits);
        self.segments.iter().for_each(|segments| segments.edit_fields(edits));
        self.stack_objects.iter().for_each(|objects| objects.edit_fields(self.source, edits));
        if self.has_calls {
            edits.set(&["frameInfo", "hasCalls"], "true");
        }
        if self.source.body.instrs().any(|instr| instr.intrinsic() == Some("llvm.amdgcn.init.whole.wave")) {
            edits.set(&["machineFunctionInfo", "hasInitWholeWave"], "true");
        }
    }

    fn edit_ir(&self) -> IrEdits {
        IrEdits {
            attributes: raise::missing_attributes(self.source, self.tables),
            named_allocas: self
                .stack_objects
                .iter()
                .flat_map(lifetimes::StackObjects::unnamed_allocas)
                .collect(),
            globals: self.globals.iter().cloned().chain(self.dynamic_lds_marker()).collect(),
        }
    }
}
