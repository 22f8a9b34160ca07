//! The machine's instructions as text and as bits, from the `notes` in `targets/hlx/`.
//!
//! In a `syntax`, a word such as `Ld`, `Luu`, `Rt` or `Pv` is a register or a pair, and its second letter
//! names its bits in the `encoding`. `#s11:2` is a signed immediate of 11 bits, scaled by 4, in the bits `i`,
//! and a capital sends it to the bits `j`. `#r15:2` is the distance to a label.

mod instr;
mod meaning;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::rules::lang::{Instruction, Tables};
use crate::rules::term::sign_extend;

pub use meaning::{Meaning, meaning};

/// An extender gives all of an immediate but this many low bits.
const UNEXTENDED_BITS: u32 = 6;
const LIBRARY_PREFIX: &str = "CALL_";
const EXTENDER: &str = "0000iiiiiiiiiiiiPPiiiiiiiiiiiiii";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    Vector,
    Scalar,
    Predicate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Register { file: File, is_pair: bool },
    Immediate { is_signed: bool, bits: u32, scale: u32, is_label: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Compute,
    /// The number is the size of the access in bytes.
    Load(u32),
    Store(u32),
    Jump,
    Call,
    /// Stands for a call of the function that its name ends with.
    Library,
    /// Sets up the hardware loop of this level.
    Loop(u32),
    /// Makes a frame on the scalar stack, or removes it and returns.
    Enter,
    Leave,
    Nothing,
    /// Takes blocks from the stack in vector memory, gives them back, or reads its pointer.
    Reserve,
    Release,
    Frame,
}

#[derive(Debug)]
pub struct Field {
    pub letter: char,
    pub kind: Kind,
    /// Its bits in the word.
    mask: u32,
}

#[derive(Debug)]
pub enum Piece {
    Text(String),
    Field(usize),
}

/// One instruction of the machine.
#[derive(Debug)]
pub struct Form<'t> {
    pub instruction: &'t Instruction,
    pub syntax: Vec<Piece>,
    pub fields: Vec<Field>,
    /// The field of the result, and that of each input in MIR's order.
    pub result: Option<usize>,
    pub inputs: Vec<usize>,
    /// The field of the address, if the access then advances it.
    pub advanced: Option<usize>,
    /// The field of a predicate or a stored scalar that is read as its own packet writes it.
    pub new_field: Option<usize>,
    /// The scalar registers that it reads and writes without naming them.
    implicit: [Vec<u8>; 2],
    pub role: Role,
    /// A bit for each slot that it can run in.
    pub slots: u8,
    /// Whether LLVM's assembler gives it slot 3 where it can, as it does to what uses the multiplier.
    pub prefers_slot_3: bool,
    /// How much of the path from the scalar registers to HLX it takes.
    pub scalar_bits: u32,
    /// The bits that are fixed and their values, if the encoding is known.
    opcode: Option<(u32, u32)>,
    is_extendable: bool,
}

/// An instruction with its registers and numbers.
#[derive(Clone, Debug)]
pub struct Instr<'i> {
    pub form: &'i Form<'i>,
    /// By field. A pair is its even register, and a label its distance in bytes from the packet.
    pub values: SmallVec<[i32; 4]>,
    /// What the immediate in the bits `i` stands for.
    pub symbol: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A block until the function is laid out, and then a packet.
    Label(usize),
    /// As MIR writes it, with the `@`.
    Global(String),
}

#[derive(Debug)]
pub struct Isa<'t> {
    pub tables: &'t Tables,
    pub forms: Vec<Form<'t>>,
    by_name: FxHashMap<&'t str, usize>,
}

impl File {
    pub fn count(self) -> u8 {
        match self {
            Self::Vector => 16,
            Self::Scalar => 32,
            Self::Predicate => 4,
        }
    }

    pub fn letter(self) -> char {
        match self {
            Self::Vector => 'L',
            Self::Scalar => 'r',
            Self::Predicate => 'p',
        }
    }
}

fn bits_marked(encoding: &str, marks: &[char]) -> u32 {
    encoding.chars().fold(0, |bits, mark| bits << 1 | u32::from(marks.contains(&mark)))
}

fn positions(mask: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..).zip((0..32).filter(move |at| mask >> at & 1 != 0))
}

fn scatter(value: u32, mask: u32) -> u32 {
    positions(mask).fold(0, |word, (bit, at)| word | (value >> bit & 1) << at)
}

fn gather(word: u32, mask: u32) -> u32 {
    positions(mask).fold(0, |value, (bit, at)| value | (word >> at & 1) << bit)
}

/// The field that `text` starts with, and its length.
fn field_at(text: &str) -> Option<(char, Kind, usize)> {
    let file = match text.as_bytes() {
        [b'L', b'a'..=b'z', ..] => File::Vector,
        [b'R', b'a'..=b'z', ..] => File::Scalar,
        [b'P', b'a'..=b'z', ..] => File::Predicate,
        &[b'#', sign, ..] => {
            let number = text[2..].split(|letter: char| !letter.is_ascii_digit() && letter != ':').next()?;
            let (bits, scale) = number.split_once(':').unwrap_or((number, "0"));
            let (is_signed, is_label) = (!sign.eq_ignore_ascii_case(&b'u'), sign == b'r');
            let kind =
                Kind::Immediate { is_signed, bits: bits.parse().ok()?, scale: scale.parse().ok()?, is_label };
            return Some((if sign.is_ascii_uppercase() { 'j' } else { 'i' }, kind, 2 + number.len()));
        }
        _ => return None,
    };
    let is_pair = text.as_bytes().get(2) == text.as_bytes().get(1);
    Some((text.as_bytes()[1].into(), Kind::Register { file, is_pair }, 2 + usize::from(is_pair)))
}

impl<'t> Form<'t> {
    /// `None` for a pseudo, which has no syntax.
    fn new(instruction: &'t Instruction) -> Option<Self> {
        let note =
            |key: &str| instruction.notes.iter().find(|(name, _)| name == key).map(|(_, items)| &items[..]);
        let numbers = |key: &str| note(key).into_iter().flatten().filter_map(|item| item.parse::<u32>().ok());
        let encoding = note("encoding").and_then(<[_]>::first).map(String::as_str);
        let (mut syntax, mut fields, mut rest) =
            (Vec::new(), Vec::<Field>::new(), note("syntax")?.first()?.as_str());
        while let Some((at, (letter, kind, length))) =
            rest.char_indices().find_map(|(at, _)| Some((at, field_at(&rest[at..])?)))
        {
            let index = fields.iter().position(|field| field.letter == letter).unwrap_or_else(|| {
                fields.push(Field { letter, kind, mask: bits_marked(encoding.unwrap_or(""), &[letter]) });
                fields.len() - 1
            });
            syntax.extend([Piece::Text(rest[..at].to_owned()), Piece::Field(index)]);
            rest = &rest[at + length..];
        }
        syntax.push(Piece::Text(rest.to_owned()));
        let named = |name: &str| fields.iter().position(|field| name.ends_with(field.letter));
        let number = numbers("role").next().unwrap_or(0);
        let role = match note("role").and_then(<[_]>::first).map(String::as_str) {
            Some("load") => Role::Load(number),
            Some("store") => Role::Store(number),
            Some("jump") => Role::Jump,
            Some("call") => Role::Call,
            Some("library") => Role::Library,
            Some("loop") => Role::Loop(number),
            Some("enter") => Role::Enter,
            Some("leave") => Role::Leave,
            Some("nothing") => Role::Nothing,
            Some("reserve") => Role::Reserve,
            Some("release") => Role::Release,
            Some("frame") => Role::Frame,
            _ => Role::Compute,
        };
        let is_access = matches!(role, Role::Load(_) | Role::Store(_));
        let new_field = syntax.windows(2).find_map(|pair| match pair {
            [Piece::Field(field), Piece::Text(text)] if text.starts_with(".new") => Some(*field),
            _ => None,
        });
        Some(Self {
            instruction,
            result: named("d").or(named("x").filter(|_| !is_access)),
            inputs: instruction.operands.iter().filter_map(|operand| named(&operand.name)).collect(),
            advanced: named("x").filter(|_| is_access),
            new_field: new_field.filter(|_| role != Role::Store(super::BLOCK)),
            implicit: ["reads", "writes"].map(|key| numbers(key).map(|number| number as u8).collect()),
            role,
            slots: numbers("slots").fold(0, |slots, slot| slots | 1u8.unbounded_shl(slot)),
            prefers_slot_3: note("prefers-slot-3").is_some(),
            scalar_bits: numbers("scalar-bits").next().unwrap_or(0),
            opcode: encoding
                .map(|encoding| (bits_marked(encoding, &['0', '1']), bits_marked(encoding, &['1']))),
            is_extendable: note("extendable").is_some(),
            syntax,
            fields,
        })
    }

    pub fn name(&self) -> &'t str {
        &self.instruction.name
    }

    /// The function that it stands for, if it has [`Role::Library`].
    pub fn function(&self) -> &'t str {
        self.name().trim_start_matches(LIBRARY_PREFIX)
    }

    pub fn is_encoded(&self) -> bool {
        self.opcode.is_some()
    }

    /// Whether it has a vector operand.
    pub fn is_vector(&self) -> bool {
        self.fields.iter().any(|field| matches!(field.kind, Kind::Register { file: File::Vector, .. }))
    }

    /// Whether it may change which packet comes next.
    pub fn is_branch(&self) -> bool {
        matches!(self.role, Role::Jump | Role::Call | Role::Leave)
    }

    /// Whether its first input is a predicate. A jump or an access then does nothing unless that holds.
    pub fn is_predicated(&self) -> bool {
        let first = self.inputs.first().map(|&field| self.fields[field].kind);
        matches!(first, Some(Kind::Register { file: File::Predicate, .. }))
    }

    /// The positions among its inputs of the base and the offset, if it is a scalar access that has both.
    pub fn base_and_offset(&self) -> Option<[usize; 2]> {
        let first = usize::from(self.is_predicated());
        self.name().ends_with("_io").then_some([first, first + 1])
    }

    /// The field of a stored scalar that its own packet computes. It is encoded as the distance to that instruction.
    pub fn new_value(&self) -> Option<usize> {
        self.new_field.filter(|_| matches!(self.role, Role::Store(_)))
    }

    /// Whether this loads a block for its packet alone.
    pub fn loads_block(&self) -> bool {
        self.role == Role::Load(super::BLOCK)
    }

    /// Whether this stores what its packet computes.
    pub fn stores_block(&self) -> bool {
        self.role == Role::Store(super::BLOCK)
    }
}

impl<'t> Isa<'t> {
    pub fn new(tables: &'t Tables) -> Self {
        let forms: Vec<_> =
            tables.instructions.iter().filter_map(|instruction| Form::new(instruction)).collect();
        // A user's instruction may take a built-in name, and comes later.
        Self {
            tables,
            by_name: forms.iter().enumerate().rev().map(|(at, form)| (form.name(), at)).collect(),
            forms,
        }
    }

    pub fn find(&self, opcode: &str) -> Option<&Form<'t>> {
        self.by_name.get(opcode).map(|&at| &self.forms[at])
    }

    /// The form that stands for a call of `function`.
    pub fn library(&self, function: &str) -> Option<&Form<'t>> {
        self.find(&format!("{LIBRARY_PREFIX}{function}")).filter(|form| form.role == Role::Library)
    }

    /// The form that the note `key` of `form` names.
    pub fn variant(&self, form: &Form<'_>, key: &str) -> Option<&Form<'t>> {
        self.find(form.instruction.notes.iter().find(|(name, _)| name == key)?.1.first()?)
    }

    /// An instruction that the back end relies on, with a value for each of its fields.
    pub fn instr(&'t self, opcode: &str, values: &[i32]) -> Instr<'t> {
        Instr { form: self.form(opcode), values: values.into(), symbol: None }
    }

    /// An instruction that the back end relies on.
    pub fn form(&self, opcode: &str) -> &Form<'t> {
        self.find(opcode).expect("the built-in files declare it")
    }

    /// The upper bits that `word` gives the next instruction, if it is an extender.
    pub fn extension(word: u32) -> Option<u32> {
        let is_extender = word & bits_marked(EXTENDER, &['0']) == 0;
        is_extender.then(|| gather(word, bits_marked(EXTENDER, &['i'])) << UNEXTENDED_BITS)
    }

    pub fn decode(&self, word: u32, extension: Option<u32>) -> Option<Instr<'_>> {
        let form =
            self.forms.iter().find(|form| form.opcode.is_some_and(|(fixed, bits)| word & fixed == bits))?;
        let value = |field: &Field| {
            let bits = gather(word, field.mask);
            match (field.kind, extension) {
                (Kind::Register { is_pair, .. }, _) => (bits << field.dropped_bits(is_pair)) as i32,
                (_, Some(upper)) if field.letter == 'i' => {
                    (upper | bits & ((1 << UNEXTENDED_BITS) - 1)) as i32
                }
                (Kind::Immediate { is_signed: false, scale, .. }, _) => (bits << scale) as i32,
                (Kind::Immediate { bits: width, scale, .. }, _) => {
                    (sign_extend(bits.into(), width as u16) << scale) as i32
                }
            }
        };
        let instr = Instr { form, values: form.fields.iter().map(value).collect(), symbol: None };
        (extension.is_none() || form.is_extendable).then_some(instr)
    }
}

impl Field {
    /// The encoding of a scalar pair leaves out the low bit of its even register.
    fn dropped_bits(&self, is_pair: bool) -> u32 {
        u32::from(is_pair && matches!(self.kind, Kind::Register { file: File::Scalar, .. }))
    }

    pub fn holds(&self, value: i32) -> bool {
        match self.kind {
            Kind::Register { file, is_pair } => {
                (0..file.count().into()).contains(&value) && !(is_pair && value % 2 != 0)
            }
            Kind::Immediate { is_signed, bits, scale, .. } => {
                let least = if is_signed { -1 << (bits - 1) } else { 0 };
                value.trailing_zeros() >= scale && (least..least + (1 << bits)).contains(&(value >> scale))
            }
        }
    }
}
