//! Gives addresses to the variables in LDS and GDS that llc has left without one.

use super::AmdgpuLowering;
use super::addresses::{LOCAL, REGION};
use crate::llvm::mir::{Edits, IrModule, IrVariable};

#[derive(Debug, Default)]
pub struct Segments {
    pub lds: Segment,
    pub gds: Segment,
    /// The alignment of dynamic LDS: the arrays whose size the launch decides. They all start after the other variables.
    dynamic_align: Option<u64>,
}

#[derive(Debug, Default)]
pub struct Segment {
    pub size: u64,
    addresses: Vec<(String, u64)>,
}

impl Segments {
    pub fn address(&self, name: &str) -> Option<u64> {
        self.lds
            .addresses
            .iter()
            .chain(&self.gds.addresses)
            .find(|(own, _)| own == name)
            .map(|&(_, address)| address)
    }

    pub fn edit_fields(&self, edits: &mut Edits) {
        let info = "machineFunctionInfo";
        edits.set(&[info, "ldsSize"], self.lds.size.to_string());
        edits.set(&[info, "gdsSize"], self.gds.size.to_string());
        self.dynamic_align.into_iter().for_each(|align| edits.set(&[info, "dynLDSAlign"], align.to_string()));
    }
}

impl AmdgpuLowering<'_, '_> {
    /// Laid out at the first call, for all the variables that the function names.
    pub(super) fn segments(&mut self) -> &Segments {
        let (source, info, links_lds) = (self.source, &self.info, self.links_lds());
        self.segments.get_or_insert_with(|| {
            let taken = |key: &str| Segment {
                size: info.number(key).unwrap_or(0).min(u32::MAX.into()),
                ..Segment::default()
            };
            let mut segments = Segments { lds: taken("ldsSize"), gds: taken("gdsSize"), dynamic_align: None };
            let mut dynamic = Vec::new();
            let instrs = source.body.instrs();
            for operand in
                instrs.filter(|instr| instr.opcode == "G_GLOBAL_VALUE").flat_map(|instr| instr.uses())
            {
                let Ok(name) = operand.symbol() else { continue };
                let known =
                    segments.address(name).is_some() || links_lds && is_external_lds(name, source.module);
                let (segment, size, align) = match unplaced(name, source.module).filter(|_| !known) {
                    Some((LOCAL, 0, align)) => {
                        segments.dynamic_align = segments.dynamic_align.max(Some(align));
                        dynamic.push(name);
                        continue;
                    }
                    Some((LOCAL, size, align)) => (&mut segments.lds, size, align),
                    Some((REGION, size, align)) => (&mut segments.gds, size, align),
                    _ => continue,
                };
                let address = segment.size.next_multiple_of(align);
                segment.addresses.push((name.to_owned(), address));
                segment.size = address + size;
            }
            let lds = &mut segments.lds;
            lds.size = lds.size.next_multiple_of(segments.dynamic_align.unwrap_or(1));
            lds.addresses.extend(dynamic.into_iter().map(|name| (name.to_owned(), lds.size)));
            segments
        })
    }

    /// HSA and PAL want fixed addresses in LDS. For any other runtime the linker places the external variables.
    pub(super) fn links_lds(&self) -> bool {
        self.source.module.triple.is_some() && !self.is_hsa() && !self.source.runs_on("amdpal")
    }

    pub(super) fn is_placed_by_linker(&self, name: &str) -> bool {
        self.links_lds() && is_external_lds(name, self.source.module)
    }

    /// The global by which llc knows that a kernel uses an array whose size the launch decides. MIR has no field for
    /// that, and without it the metadata would not ask the runtime for the size.
    pub(super) fn dynamic_lds_marker(&self) -> Option<String> {
        let align = self.segments.as_ref()?.dynamic_align.filter(|_| self.is_kernel() && self.is_hsa())?;
        let kernel = &self.source.ir?.symbol()[1..];
        let marker = match kernel.strip_prefix('"') {
            Some(quoted) => format!("@\"llvm.amdgcn.{}.dynlds\"", quoted.strip_suffix('"')?),
            None => format!("@llvm.amdgcn.{kernel}.dynlds"),
        };
        let definition = format!("{marker} = external addrspace(3) global [0 x i8], align {align}");
        (!self.source.module.has_symbol(&marker)).then_some(definition)
    }
}

/// The address space, the size and the alignment of a variable that has no address yet.
fn unplaced(name: &str, module: &IrModule<'_>) -> Option<(u8, u64, u64)> {
    let definition = module.global(name).filter(|definition| !definition.contains("!absolute_symbol"))?;
    let variable = IrVariable::parse(definition, module)?;
    let ty = variable.ty.as_ref()?;
    Some((
        variable.address_space()?,
        ty.size(),
        variable.stated_align().unwrap_or(ty.align()).clamp(1, 1 << 32),
    ))
}

/// Whether it has external linkage, defined here or not.
fn is_external_lds(name: &str, module: &IrModule<'_>) -> bool {
    let others = [
        "private",
        "internal",
        "available_externally",
        "linkonce",
        "linkonce_odr",
        "weak",
        "weak_odr",
        "common",
        "extern_weak",
    ];
    let variable = module.global(name).and_then(|definition| IrVariable::parse(definition, module));
    variable.is_some_and(|variable| {
        variable.address_space() == Some(LOCAL) && !others.into_iter().any(|linkage| variable.has(linkage))
    })
}
