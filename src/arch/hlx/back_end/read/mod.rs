//! From the machine IR to the back end's own form, in which each half of a register pair, or *plane*, is a variable.
//!
//! Copies, subregisters and `REG_SEQUENCE` then only name variables, and leave no instruction.

mod calls;
mod memory;

use rustc_hash::FxHashMap;

use super::code::{Arg, Block, Exit, Phi, Var, VirtualCode, VirtualInstr};
use crate::arch::hlx::convention::is_call;
use crate::arch::hlx::isa::{File, Isa, Kind, Role, Symbol};
use crate::arch::hlx::{Physical, preserved};
use crate::error::{Error, Result};
use crate::llvm::translate::Header;
use crate::machine::{Instr, Operand, OperandKind};
use crate::select::ssa::{BlockId, Cfg};
use crate::select::target::Source;

/// The register classes, and how many registers each has.
const CLASSES: [(&str, File, usize); 6] = [
    ("hlxlr", File::Vector, 1),
    ("hlxllr", File::Vector, 2),
    ("hlxquad", File::Vector, 4),
    ("intregs", File::Scalar, 1),
    ("doubleregs", File::Scalar, 2),
    ("predregs", File::Predicate, 1),
];

struct Reader<'r, 'a, 'i> {
    source: Source<'r, 'a>,
    function: VirtualCode<'i>,
    /// The variables of each virtual register.
    planes: Vec<Option<Vec<Var>>>,
    /// The variables that are another plus a constant.
    sums: FxHashMap<Var, (Var, i32)>,
    /// Each with its file, and its offset from that frame pointer.
    objects: FxHashMap<String, (File, Arg)>,
    /// The arguments, and whether each is `noalias`.
    pointers: Vec<(String, bool)>,
    /// What each return gives back without being asked.
    preserved: Vec<(Var, Var)>,
    /// By the number in its label.
    blocks: FxHashMap<u32, BlockId>,
    /// The addresses of scalar stack objects, each with its offset from the stack pointer.
    frame_offsets: FxHashMap<Var, Arg>,
    /// The physical registers that the current block has set for its next call or its return, with their values.
    outgoing: Vec<(Var, Var)>,
    /// Those that its last call has set, if it has made one.
    returned: Option<Vec<(Var, Var)>>,
}

fn malformed(instr: &Instr<'_>) -> Error {
    Error::invalid(format!("the operands of {} are not as expected", instr.opcode)).at_line(instr.line)
}

/// Block 0 is new, and the MIR's follow.
pub fn read<'i>(source: Source<'_, '_>, isa: &'i Isa<'i>) -> Result<VirtualCode<'i>> {
    let header = source.ir.and_then(|ir| Header::parse(ir.header, source.module).ok());
    let parameters = header.into_iter().flat_map(|header| header.parameters);
    let mut reader = Reader {
        source,
        function: VirtualCode::new(isa),
        planes: vec![None; source.body.register_names.len()],
        sums: FxHashMap::default(),
        objects: FxHashMap::default(),
        pointers: parameters
            .map(|it| (format!("%ir.{}", it.name), it.attributes.contains(&"noalias")))
            .collect(),
        preserved: Vec::new(),
        blocks: (1..).zip(&source.body.blocks).map(|(id, block)| (block.number(), BlockId(id))).collect(),
        frame_offsets: FxHashMap::default(),
        outgoing: Vec::new(),
        returned: None,
    };
    reader.place_objects()?;
    // The prologue saves the scalars.
    for register in preserved(source).into_iter().filter(|register| register.file == File::Vector) {
        let kept = reader.argument(register)[0];
        reader.preserved.push((Var::physical(register.file, register.number), kept));
    }
    reader.blocks()?;
    Ok(reader.function)
}

impl<'i> Reader<'_, '_, 'i> {
    fn argument(&mut self, register: Physical) -> Vec<Var> {
        let vars = self.function.fresh_operand(register.file, register.is_pair);
        self.function.arguments.extend(vars.iter().copied().zip(Var::of(register)));
        vars.into_vec()
    }

    fn blocks(&mut self) -> Result<()> {
        let blocks = &self.source.body.blocks;
        let exits = (0..blocks.len()).map(|index| self.exit(index));
        self.function.blocks = [Ok(Exit::Jump(BlockId(1)))]
            .into_iter()
            .chain(exits)
            .map(|exit| exit.map(Block::new))
            .collect::<Result<_>>()?;
        let successors = self.function.blocks.iter().map(|block| block.exit.successors().to_vec());
        let cfg = (!blocks.is_empty()).then(|| Cfg::new(successors.collect()).ok()).flatten();
        let cfg =
            cfg.ok_or_else(|| Error::unsupported("a block cannot be reached, or a loop has two ways in"))?;

        let phis = |id: BlockId| blocks[id.index() - 1].instrs.iter().filter(|instr| instr.opcode == "PHI");
        for &id in &cfg.order[1..] {
            for phi in phis(id) {
                let (file, count) = class_of(phi)?;
                let vars = (0..count).map(|_| self.function.fresh(file)).collect();
                self.define(phi, vars)?;
            }
            for instr in &blocks[id.index() - 1].instrs {
                self.instruction(id, instr).map_err(|error| error.at_line(instr.line))?;
            }
            self.returned = None;
            match &mut self.function.blocks[id].exit {
                Exit::Return(results) => results.append(&mut self.outgoing),
                _ if self.outgoing.is_empty() => {}
                _ => {
                    return Err(Error::unsupported(
                        "cannot set a physical register but for a call or a return",
                    ));
                }
            }
        }
        for &id in &cfg.order[1..] {
            for phi in phis(id) {
                for (plane, result) in self.vars(phi, phi.def(0)?)?.into_iter().enumerate() {
                    let input = |&from: &BlockId| {
                        let pair = phi.uses().chunks_exact(2).find(|pair| self.block(&pair[1]) == Some(from));
                        let var =
                            self.vars(phi, &pair.ok_or_else(|| malformed(phi))?[0])?.get(plane).copied();
                        let var = var.filter(|&var| self.is_in(var, self.function.variables[result].file));
                        Ok((from, var.ok_or_else(|| malformed(phi))?))
                    };
                    let inputs = cfg.predecessors[id].iter().map(input).collect::<Result<_>>()?;
                    self.function.blocks[id].phis.push(Phi { result, inputs });
                }
            }
        }
        Ok(())
    }

    fn block(&self, label: &Operand<'_>) -> Option<BlockId> {
        self.blocks.get(&label.block()?).copied()
    }

    /// Where the block at `index` leads. The predicate and the results come later.
    fn exit(&self, index: usize) -> Result<Exit> {
        let (blocks, block) = (&self.source.body.blocks, &self.source.body.blocks[index]);
        let is_last = index + 1 == blocks.len() || block.is_dead_end();
        let (mut next, mut taken) = ((!is_last).then(|| BlockId::new(index + 2)), None);
        for instr in &block.instrs {
            let to = || {
                instr.uses().iter().find_map(|operand| self.block(operand)).ok_or_else(|| malformed(instr))
            };
            match instr.opcode {
                "J2_jump" => next = Some(to()?),
                "J2_jumpt" | "J2_jumpf" => taken = Some((to()?, instr.opcode == "J2_jumpt")),
                "PS_jmpret" => next = None,
                _ => {}
            }
        }
        Ok(match (next, taken) {
            (Some(next), Some((taken, if_true))) if next != taken => {
                Exit::Branch(Var::UNDEF, if if_true { [taken, next] } else { [next, taken] })
            }
            (Some(next), _) => Exit::Jump(next),
            (None, _) => Exit::Return(self.preserved.clone()),
        })
    }

    fn is_in(&self, var: Var, file: File) -> bool {
        var == Var::UNDEF || self.function.variables[var].file == file
    }

    fn vars(&self, instr: &Instr<'_>, operand: &Operand<'_>) -> Result<Vec<Var>> {
        let whole = operand.register().and_then(|register| self.planes[register as usize].as_ref());
        let whole = whole.ok_or_else(|| malformed(instr))?;
        Ok(whole[operand.subregister.map_or(0..whole.len(), |index| half(index, whole.len()))].to_vec())
    }

    /// The variables of an operand that must be one register of `file`, or a pair.
    fn operand(
        &self,
        instr: &Instr<'_>,
        operand: &Operand<'_>,
        file: File,
        is_pair: bool,
    ) -> Result<Vec<Var>> {
        let vars = self.vars(instr, operand)?;
        let fits = vars.len() == 1 + usize::from(is_pair) && vars.iter().all(|&var| self.is_in(var, file));
        if fits { Ok(vars) } else { Err(malformed(instr)) }
    }

    fn define(&mut self, instr: &Instr<'_>, vars: Vec<Var>) -> Result<()> {
        let register = instr.def(0)?.register().ok_or_else(|| malformed(instr))?;
        self.planes[register as usize].replace(vars).map_or(Ok(()), |_| Err(malformed(instr)))
    }

    fn instruction(&mut self, block: BlockId, instr: &Instr<'_>) -> Result<()> {
        let physical = |operands: &[Operand<'_>]| Physical::named(operands.first()?.physical()?);
        let vars = match (instr.opcode, physical(instr.defs()), physical(instr.uses())) {
            ("PHI" | "J2_jump" | "PS_jmpret" | "DBG_VALUE" | "DBG_VALUE_LIST" | "DBG_LABEL", ..) => {
                return Ok(());
            }
            ("J2_jumpt" | "J2_jumpf", ..) => {
                let tested = self.operand(instr, instr.operand(0)?, File::Predicate, false)?[0];
                if let Exit::Branch(predicate, _) = &mut self.function.blocks[block].exit {
                    *predicate = tested;
                }
                return Ok(());
            }
            ("COPY", Some(to), _) => {
                let values = self.operand(instr, instr.operand(0)?, to.file, to.is_pair)?;
                self.outgoing.extend(Var::of(to).zip(values));
                return Ok(());
            }
            ("COPY", _, Some(from)) => match &self.returned {
                None => self.argument(from),
                Some(returned) => {
                    let value = |register: Var| Some(returned.iter().find(|it| it.0 == register)?.1);
                    Var::of(from).map(value).collect::<Option<_>>().ok_or_else(|| malformed(instr))?
                }
            },
            _ if is_call(instr) => return self.call(block, instr),
            ("A2_combinew", ..) => {
                let half =
                    |position: usize| self.operand(instr, instr.operand(position)?, File::Scalar, false);
                [half(1)?, half(0)?].concat()
            }
            ("COPY", ..) => self.vars(instr, instr.operand(0)?)?,
            ("IMPLICIT_DEF", ..) => vec![Var::UNDEF; class_of(instr)?.1],
            ("REG_SEQUENCE", ..) => {
                let mut vars = vec![Var::UNDEF; class_of(instr)?.1];
                for pair in instr.uses().chunks_exact(2) {
                    let OperandKind::SubregisterIndex(index) = pair[1].kind else {
                        return Err(malformed(instr));
                    };
                    let (range, part) = (half(index, vars.len()), self.vars(instr, &pair[0])?);
                    (range.len() == part.len())
                        .then(|| vars[range].copy_from_slice(&part))
                        .ok_or_else(|| malformed(instr))?;
                }
                vars
            }
            _ => {
                let op = if instr.opcode == "PS_fi" { self.frame_address(instr)? } else { self.op(instr)? };
                let op = if op.form.role == Role::Library { self.library_call(op) } else { op };
                if let Some((base, more)) = op.as_increment().filter(|_| instr.opcode != "PS_fi") {
                    let (base, offset) = self.sums.get(&base).copied().unwrap_or((base, 0));
                    self.sums.insert(op.result[0], (base, offset.wrapping_add(more)));
                }
                let result = op.result.to_vec();
                self.function.blocks[block].groups.push(op.into());
                if result.is_empty() {
                    return Ok(());
                }
                result
            }
        };
        self.define(instr, vars)
    }

    fn op(&mut self, instr: &Instr<'_>) -> Result<VirtualInstr<'i>> {
        let form = self.function.isa.find(match instr.opcode {
            "LX_L16b_pseudo" => "LX_L16b_tmp",
            "LX_S16b_pseudo" => "LX_S16b_new",
            opcode if opcode.contains("16b_") => "",
            opcode => opcode,
        });
        let form = form.filter(|form| match form.role {
            Role::Compute | Role::Library => form.new_field.is_none(),
            Role::Load(_) | Role::Store(_) => {
                !form.is_predicated() && form.advanced.or(form.new_field).is_none()
            }
            _ => false,
        });
        let form = form.ok_or_else(|| Error::unsupported(format!("the back end has no {}", instr.opcode)))?;
        let mut op = VirtualInstr::new(form, &[], []);
        for (position, &field) in form.inputs.iter().enumerate() {
            let operand = instr.operand(position)?;
            op.inputs.push(match (form.fields[field].kind, operand.kind) {
                (Kind::Register { file, is_pair }, _) => {
                    Arg::Registers(self.operand(instr, operand, file, is_pair)?.into())
                }
                (_, OperandKind::Symbol(global)) if form.name() == "A2_tfrsi" && global.starts_with('@') => {
                    Arg::Symbol(Symbol::Global(global.to_owned()))
                }
                _ => Arg::Number(operand.integer()? as i32),
            });
        }
        if let Some(Kind::Register { file, is_pair }) = form.result.map(|field| form.fields[field].kind) {
            op.result = self.function.fresh_operand(file, is_pair);
        }
        op.place = self.place(instr, form, &op.inputs);
        self.fold_frame_offset(&mut op);
        Ok(op)
    }
}

/// The registers that a subregister index names, out of `count`.
fn half(index: &str, count: usize) -> std::ops::Range<usize> {
    if index.ends_with("_lo") { 0..count / 2 } else { count / 2..count }
}

fn class_of(instr: &Instr<'_>) -> Result<(File, usize)> {
    let written = instr.def(0)?.class;
    let class = CLASSES.into_iter().find(|(name, ..)| Some(*name) == written);
    class.map(|(_, file, count)| (file, count)).ok_or_else(|| malformed(instr))
}
