//! AMDGPU's calling convention, structured control flow, symbols and function fields.

mod addresses;
mod arguments;
mod buffers;
mod calls;
mod control;
mod direct;
mod draft;
mod fields;
mod images;
mod indexing;
mod raise;
mod registers;
mod scalar_buffers;
mod segments;
mod waterfall;

use std::sync::Arc;

use super::{Source, Target};
use crate::error::{Error, Result};
use crate::import::{Branch, Importer, Lowering};
use crate::ir::{self, Fixed};
use crate::lang::{LocationId, Modes, Tables};
use crate::mir::{Edits, Fields, Instr, IrFunction, MemoryOperand};
use crate::term::Id;

pub struct Amdgpu;

/// The state of importing one function.
struct Function<'s, 'a> {
    source: Source<'s, 'a>,
    /// The field `machineFunctionInfo`, and `argumentInfo` under it.
    info: Fields<'a>,
    arguments: Fields<'a>,
    tables: &'s Tables,
    sgpr: LocationId,
    vgpr: LocationId,
    lane_mask: LocationId,
    /// The physical registers that are read on entry, and their values.
    preloaded: Vec<(String, Id)>,
    /// The control-flow intrinsic that waits for its branch.
    pending: Option<control::Pending>,
    outgoing: Option<calls::Outgoing>,
    /// The physical registers that the last call or inline assembly wrote, and their values.
    written: Vec<(String, Id)>,
    has_calls: bool,
    scalar_loads: Vec<scalar_buffers::ScalarLoad>,
    segments: Option<segments::Segments>,
    direct_tables: Option<Arc<Tables>>,
    /// How many have been named.
    temporaries: u32,
}

impl Target for Amdgpu {
    fn name(&self) -> &'static str {
        "amdgpu"
    }

    fn default_triple(&self) -> &'static str {
        "amdgcn-amd-amdhsa"
    }

    fn variants(&self, source: Source<'_, '_>) -> Vec<&'static str> {
        let variants = [("wavefrontsize64", "wants-wave64"), ("enable-flat-scratch", "wants-flat-scratch")];
        let wanted = variants.into_iter().filter(|(name, _)| feature(source, name) == Some(true));
        wanted.map(|(_, variant)| variant).collect()
    }

    fn raise(&self, source: Source<'_, '_>, tables: &Tables) -> Result<Option<crate::mir::Listing>> {
        raise::raise(source, tables)
    }

    fn missing_attributes(&self, source: Source<'_, '_>, tables: &Tables) -> Vec<&'static str> {
        raise::missing_attributes(source, tables)
    }

    fn ends_block(&self, instr: &Instr<'_>) -> bool {
        instr.opcode == "G_INTRINSIC_W_SIDE_EFFECTS"
            && matches!(instr.name(), "llvm.amdgcn.kill" | "llvm.amdgcn.wqm.demote")
    }

    fn lowering<'s>(&self, source: Source<'s, '_>, tables: &'s Tables) -> Result<Box<dyn Lowering + 's>> {
        if source.ir.is_some_and(|ir| ir.header.contains(" x bfloat>")) {
            return Err(Error::unsupported(
                "cannot select a function that takes or returns a vector of bfloat",
            )
            .help("LLVM 22's IR translator drops elements of those; pass a vector of i16 and bitcast it"));
        }
        if feature(source, "real-true16").is_some_and(|wanted| wanted != tables.has_feature("true16")) {
            return Err(Error::unsupported(format!(
                "cannot select for {} with `real-true16` changed",
                tables.processor
            ))
            .help("remove it from the function's `target-features`"));
        }
        let location = |name: &str| tables.location_named(name).expect("the built-in files declare it");
        let (sgpr, vgpr, lane_mask) = (location("s"), location("v"), location("mask"));
        let info = source.fields.nested("machineFunctionInfo");
        let arguments = info.nested("argumentInfo");
        Ok(Box::new(Function {
            source,
            info,
            arguments,
            tables,
            sgpr,
            vgpr,
            lane_mask,
            preloaded: Vec::new(),
            pending: None,
            outgoing: None,
            written: Vec::new(),
            has_calls: false,
            scalar_loads: Vec::new(),
            segments: None,
            direct_tables: None,
            temporaries: 0,
        }))
    }
}

/// Whether the function's `target-features` turn `name` on or off, if they mention it.
fn feature(source: Source<'_, '_>, name: &str) -> Option<bool> {
    let last =
        source.attribute("target-features")?.rsplit(',').find(|feature| feature.get(1..) == Some(name))?;
    Some(last.starts_with('+'))
}

fn is_kernel(ir: IrFunction<'_, '_>) -> bool {
    ir.has_keyword("amdgpu_kernel") || ir.has_keyword("spir_kernel")
}

impl Function<'_, '_> {
    fn flushes_one_way(&self) -> bool {
        let mode = self.info.nested("mode");
        let differs = |floats: &str| {
            mode.boolean(&format!("{floats}-input-denormals"))
                != mode.boolean(&format!("{floats}-output-denormals"))
        };
        differs("fp32") || differs("fp64-fp16")
    }

    fn is_hsa(&self) -> bool {
        self.source.runs_on("amdhsa")
    }

    fn is_for_graphics_runtime(&self) -> bool {
        self.source.runs_on("amdpal") || self.source.runs_on("mesa3d")
    }
}

impl Lowering for Function<'_, '_> {
    fn modes(&self) -> Modes {
        let mode = self.info.nested("mode");
        let is_set = |key: &str| mode.boolean(key).unwrap_or(true);
        self.tables.modes_where(|name| match name {
            "f32-denormals" => is_set("fp32-input-denormals") && is_set("fp32-output-denormals"),
            "f64-f16-denormals" => {
                is_set("fp64-fp16-input-denormals") && is_set("fp64-fp16-output-denormals")
            }
            "unaligned-access" => feature(self.source, "unaligned-access-mode").unwrap_or(self.is_hsa()),
            _ => is_set(name),
        })
    }

    fn instruction<'i>(&mut self, importer: &mut Importer<'_, 'i>, instr: &Instr<'i>) -> Result<bool> {
        match instr.name() {
            // llc's stack colouring crashes on these after a round trip; without them a frame can only grow.
            "LIFETIME_START" | "LIFETIME_END" => {}
            // With denormals flushed, a division turns them on and then restores a mode that flushes both ways.
            "G_FDIV" if self.flushes_one_way() && importer.shape(instr.def(0)?)?.bits == 32 => {
                return Err(Error::unsupported(
                    "cannot select G_FDIV where denormals are flushed only on input or on output",
                )
                .help("give both the same mode in `denormal-fp-math` and `denormal-fp-math-f32`"));
            }
            "G_TRAP" | "G_UBSANTRAP" | "G_DEBUGTRAP" => {
                // Only HSA has a handler for traps.
                let key = format!("{}{}", instr.opcode, if self.is_hsa() { ".hsa" } else { "" });
                return self.import_direct(importer, instr, &key);
            }
            "S_ENDPGM" | "SI_RETURN" | "SI_RETURN_TO_EPILOG"
                if instr.uses().iter().all(|operand| operand.register().is_none()) =>
            {
                importer.push_exit(Fixed::bare(instr.to_string()));
            }
            _ => {
                return Ok(self.import_register(importer, instr)?
                    || self.import_argument(importer, instr)?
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

    fn resolve_pointer(&self, importer: &mut Importer<'_, '_>, space: u8, pointer: Id) -> (u8, Id) {
        self.widen_short_pointer(importer, space, pointer)
    }

    fn finish(&mut self, function: &mut ir::Function<'_>) -> Result<()> {
        self.name_scratch_resource(function);
        self.spread_scalar_loads(function)?;
        self.add_waterfalls(function)
    }

    fn divergent_branch(&mut self, importer: &mut Importer<'_, '_>, branch: &Branch<'_, '_>) -> Result<bool> {
        self.import_branch(importer, branch)
    }

    fn jump(&self, label: &str) -> Fixed {
        Fixed::bare(format!("S_BRANCH {label}"))
    }

    fn pin(&self, copy: Id, value: Id) -> Fixed {
        // llc may fold this copy between VGPRs. It leaves alone the one that brought the value from an SGPR.
        Fixed {
            defs: [(copy, self.vgpr)].into(),
            ..Fixed::reading("COPY ", value, self.vgpr, ", implicit $exec")
        }
    }

    fn is_unclobbered(&self, operand: &MemoryOperand<'_>) -> bool {
        operand.has("\"amdgpu-noclobber\"")
    }

    fn live_ins(&self) -> Vec<String> {
        self.preloaded
            .iter()
            .map(|(name, _)| name.clone())
            .filter(|name| !name.starts_with("$src_") && !name.starts_with("$ttmp"))
            .collect()
    }

    fn edit_fields(&self, edits: &mut Edits) {
        self.keep_padding_sgprs(edits);
        self.drop_chain_arguments(edits);
        self.cap_fixed_stack_alignment(edits);
        self.segments.iter().for_each(|segments| segments.edit_fields(edits));
        if self.has_calls {
            edits.set(&["frameInfo", "hasCalls"], "true");
        }
    }
}
