//! The back end's form of a function, before registers are allocated. A *variable* is one virtual register,
//! so a pair is two variables.

use smallvec::SmallVec;

use super::place::MemoryAccess;
use crate::arch::hlx::Physical;
use crate::arch::hlx::isa::{File, Form, Isa, Role, Symbol};
use crate::index::index_type;
use crate::select::ssa::{BlockId, Cfg};

index_type! {
    /// A variable, by its index. The first ones stand for the physical registers.
    Var
}

/// A block in a loop counts this many times more for each level.
const LOOP_WEIGHT: u64 = 16;
const MAX_WEIGHTED_DEPTH: usize = 6;
const FILES: [File; 3] = [File::Vector, File::Scalar, File::Predicate];

impl Var {
    /// An undefined operand, for which any register will do.
    pub const UNDEF: Self = Self(u32::MAX);

    pub fn physical(file: File, number: u8) -> Self {
        let before = FILES.into_iter().take_while(|&other| other != file).map(File::count).sum::<u8>();
        Self((before + number).into())
    }

    /// Returns the variable of each single register of `register`.
    pub fn of(register: Physical) -> impl Iterator<Item = Self> {
        register.singles().map(|single| Self::physical(single.file, single.number))
    }

    /// Returns the register that points to the stack frame for values of `file`. That for vectors is a copy
    /// of `vsp`.
    pub fn frame_pointer(file: File) -> Self {
        Self::physical(File::Scalar, if file == File::Vector { 28 } else { 29 })
    }
}

/// The constraints on a variable's register.
#[derive(Clone, Debug)]
pub struct Variable {
    pub file: File,
    /// The number of its register, if it stands for a physical one.
    pub fixed: Option<u8>,
    /// The other half of its pair, and whether this is the odd one.
    pub partner: Option<(Var, bool)>,
    /// Made by spilling. Its live range is minimal, so spilling it would gain nothing.
    pub is_temporary: bool,
}

pub type Vars = SmallVec<[Var; 2]>;

/// An input of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Registers(Vars),
    Number(i32),
    /// The size of this file's frame plus so many bytes. The size is known only after spilling.
    AboveFrame(File, i32),
    Symbol(Symbol),
}

/// One instruction, on variables.
#[derive(Clone, Debug)]
pub struct VirtualInstr<'i> {
    pub form: &'i Form<'i>,
    pub result: Vars,
    pub inputs: Vec<Arg>,
    /// The memory that it loads or stores.
    pub place: Option<MemoryAccess>,
    pub passing: Option<Box<Passing>>,
}

/// The physical registers of a call: one for each of its inputs after the callee, and one for each of its results.
#[derive(Clone, Debug, Default)]
pub struct Passing {
    pub arguments: Vec<Var>,
    pub results: Vec<Var>,
    pub has_vectors: bool,
}

/// Instructions that must share a packet: a vector load or store, and those that use or produce its data.
#[derive(Clone, Debug)]
pub struct Group<'i>(pub Vec<VirtualInstr<'i>>);

/// The terminator of a block.
#[derive(Clone, Debug)]
pub enum Exit {
    Jump(BlockId),
    /// To the first block if the predicate holds.
    Branch(Var, [BlockId; 2]),
    /// To the first block, which starts the hardware loop of this level, until the count runs out.
    EndLoop(u32, [BlockId; 2]),
    /// Each physical register that the caller reads, and its value.
    Return(Vec<(Var, Var)>),
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub result: Var,
    pub inputs: Vec<(BlockId, Var)>,
}

#[derive(Clone, Debug)]
pub struct Block<'i> {
    pub phis: Vec<Phi>,
    pub groups: Vec<Group<'i>>,
    pub exit: Exit,
    /// Its estimated execution count.
    pub weight: u64,
}

/// The bytes that the function takes from each of the two stacks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frames {
    pub vector: i32,
    pub scalar: i32,
}

#[derive(Clone, Debug)]
pub struct VirtualCode<'i> {
    pub isa: &'i Isa<'i>,
    pub blocks: Vec<Block<'i>>,
    pub variables: Vec<Variable>,
    /// Each variable that holds an argument, and the physical register that it arrives in.
    pub arguments: Vec<(Var, Var)>,
    pub frames: Frames,
}

impl Arg {
    pub fn one(var: Var) -> Self {
        Self::Registers([var][..].into())
    }

    pub fn vars(&self) -> &[Var] {
        if let Self::Registers(vars) = self { vars } else { &[] }
    }
}

impl<'i> VirtualInstr<'i> {
    pub fn new(form: &'i Form<'i>, result: &[Var], inputs: impl Into<Vec<Arg>>) -> Self {
        Self { form, result: result.into(), inputs: inputs.into(), place: None, passing: None }
    }

    /// Returns the variables that it reads.
    pub fn read(&self) -> impl Iterator<Item = Var> {
        self.inputs.iter().flat_map(Arg::vars).copied().filter(|&var| var != Var::UNDEF)
    }

    pub fn rename_inputs(&mut self, mut rename: impl FnMut(Var) -> Var) {
        for input in &mut self.inputs {
            if let Arg::Registers(vars) = input {
                vars.iter_mut().filter(|var| **var != Var::UNDEF).for_each(|var| *var = rename(*var));
            }
        }
    }

    /// Returns the destination and the source, if this copies one defined register.
    pub fn as_move(&self) -> Option<(Var, Var)> {
        let is_move = matches!(self.form.name(), "LX_assign" | "A2_tfr");
        is_move.then(|| (self.result[0], self.inputs[0].vars()[0])).filter(|&(_, from)| from != Var::UNDEF)
    }
}

impl<'i> From<VirtualInstr<'i>> for Group<'i> {
    fn from(op: VirtualInstr<'i>) -> Self {
        Self(vec![op])
    }
}

impl Group<'_> {
    /// Returns the result of the group's vector load. It is no definition: within the packet that register
    /// reads as the loaded data, and afterwards it has its old value.
    pub fn loaded(&self) -> Option<Var> {
        self.0.iter().find(|op| op.form.loads_block()).map(|op| op.result[0])
    }

    pub fn defs(&self) -> impl Iterator<Item = Var> {
        self.0.iter().filter(|op| !op.form.loads_block()).flat_map(|op| op.result.iter().copied())
    }

    /// Returns the variables that must be live before the group. Data that is loaded within it, or that it
    /// computes and stores, is not among them.
    pub fn uses(&self) -> impl Iterator<Item = Var> {
        let (loaded, is_fused) = (self.loaded(), self.0.len() > 1);
        let read = self.0.iter().flat_map(move |op| {
            op.read().take(if is_fused && op.form.stores_block() { 1 } else { usize::MAX })
        });
        read.filter(move |&var| Some(var) != loaded)
    }

    /// Returns the destination and the source, if the group is only a copy and so can be coalesced.
    pub fn as_copy(&self) -> Option<(Var, Var)> {
        if let [only] = &self.0[..] { only.as_move() } else { None }
    }

    pub fn rename(&mut self, mut rename: impl FnMut(Var) -> Var) {
        for op in &mut self.0 {
            op.result.iter_mut().for_each(|var| *var = rename(*var));
            op.rename_inputs(&mut rename);
        }
    }
}

impl Phi {
    pub fn input_from(&self, block: BlockId) -> Option<Var> {
        self.inputs.iter().find(|input| input.0 == block).map(|input| input.1)
    }
}

impl VirtualInstr<'_> {
    /// Returns the variable and the constant, if this adds the two.
    pub fn as_increment(&self) -> Option<(Var, i32)> {
        match (self.form.name(), &self.inputs[..]) {
            ("A2_addi", [Arg::Registers(base), Arg::Number(step)]) => Some((base[0], *step)),
            _ => None,
        }
    }
}

impl Exit {
    pub fn successors(&self) -> &[BlockId] {
        match self {
            Self::Jump(to) => std::slice::from_ref(to),
            Self::Branch(_, both) | Self::EndLoop(_, both) => both,
            Self::Return(_) => &[],
        }
    }

    pub fn uses(&self) -> Vec<Var> {
        let mut exit = self.clone();
        exit.uses_mut().into_iter().map(|var| *var).collect()
    }

    pub fn uses_mut(&mut self) -> Vec<&mut Var> {
        let all = match self {
            Self::Jump(_) | Self::EndLoop(..) => Vec::new(),
            Self::Branch(predicate, _) => vec![predicate],
            Self::Return(results) => results.iter_mut().map(|(_, value)| value).collect(),
        };
        all.into_iter().filter(|var| **var != Var::UNDEF).collect()
    }
}

impl Block<'_> {
    pub fn new(exit: Exit) -> Self {
        Self { phis: Vec::new(), groups: Vec::new(), exit, weight: 1 }
    }

    pub fn has_call(&self) -> bool {
        self.groups.iter().any(|group| group.0[0].form.role == Role::Call)
    }
}

impl Frames {
    pub fn of(&mut self, file: File) -> &mut i32 {
        if file == File::Vector { &mut self.vector } else { &mut self.scalar }
    }
}

impl<'i> VirtualCode<'i> {
    pub fn new(isa: &'i Isa<'i>) -> Self {
        let physical = |file: File| {
            (0..file.count()).map(move |number| Variable {
                file,
                fixed: Some(number),
                partner: None,
                is_temporary: false,
            })
        };
        let variables = FILES.into_iter().flat_map(physical).collect();
        Self { isa, blocks: Vec::new(), variables, arguments: Vec::new(), frames: Frames::default() }
    }

    pub fn fresh(&mut self, file: File) -> Var {
        self.variables.push(Variable { file, fixed: None, partner: None, is_temporary: false });
        Var::new(self.variables.len() - 1)
    }

    /// Returns one new variable, or two that must be allocated as a pair.
    pub fn fresh_operand(&mut self, file: File, is_pair: bool) -> Vars {
        let vars: Vars = (0..=u8::from(is_pair)).map(|_| self.fresh(file)).collect();
        if let [low, high] = vars[..] {
            (self.variables[low].partner, self.variables[high].partner) =
                (Some((high, false)), Some((low, true)));
        }
        vars
    }

    /// Returns `var` alone, or both halves of its pair with the low one first.
    pub fn with_partner(&self, var: Var) -> Vars {
        match self.variables[var].partner {
            None => [var][..].into(),
            Some((high, false)) => [var, high].into(),
            Some((low, true)) => [low, var].into(),
        }
    }

    pub fn copy(&self, to: Var, from: Var) -> VirtualInstr<'i> {
        match self.variables[to].file {
            File::Vector => VirtualInstr::new(self.isa.form("LX_assign"), &[to], [Arg::one(from)]),
            File::Scalar => VirtualInstr::new(self.isa.form("A2_tfr"), &[to], [Arg::one(from)]),
            File::Predicate => {
                VirtualInstr::new(self.isa.form("C2_or"), &[to], [Arg::one(from), Arg::one(from)])
            }
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group<'i>> {
        self.blocks.iter().flat_map(|block| &block.groups)
    }

    pub fn op(&self, opcode: &str, result: &[Var], inputs: impl Into<Vec<Arg>>) -> VirtualInstr<'i> {
        VirtualInstr::new(self.isa.form(opcode), result, inputs)
    }

    /// Returns how often each variable is read.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.variables.len()];
        for block in &self.blocks {
            let in_phis = block.phis.iter().flat_map(|phi| &phi.inputs).map(|input| input.1);
            let all = block.groups.iter().flat_map(Group::uses).chain(block.exit.uses()).chain(in_phis);
            all.filter(|&var| var != Var::UNDEF).for_each(|var| counts[var] += 1);
        }
        counts
    }

    pub fn cfg(&self) -> Cfg {
        let successors = self.blocks.iter().map(|block| block.exit.successors().to_vec()).collect();
        Cfg::new(successors).expect("reading checked it")
    }

    pub fn weigh_blocks(&mut self, cfg: &Cfg) {
        for (index, block) in self.blocks.iter_mut().enumerate() {
            block.weight =
                LOOP_WEIGHT.pow(cfg.loops_around(BlockId::new(index)).count().min(MAX_WEIGHTED_DEPTH) as u32);
        }
    }
}
