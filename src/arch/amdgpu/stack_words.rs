//! Joins the loads and the stores of neighbouring stack arguments, which llc's translator writes word by word.

use rustc_hash::FxHashMap;

use crate::llvm::mir::Fields;
use crate::machine::{Body, Instr, MemoryOperand, Operand, OperandKind, Type};

/// For accesses of two to four words. They name no object, since they span several.
const LOADS: [&str; 3] = [
    "(load (s64), align 4, addrspace 5)",
    "(load (s96), align 4, addrspace 5)",
    "(load (s128), align 4, addrspace 5)",
];
const STORES: [&str; 3] = [
    "(store (s64), align 4, addrspace 5)",
    "(store (s96), align 4, addrspace 5)",
    "(store (s128), align 4, addrspace 5)",
];

/// A word of the stack that one instruction accesses.
#[derive(Clone, Copy)]
struct Word {
    position: usize,
    offset: u64,
    is_store: bool,
    /// Changes at each instruction that an access must not be moved across.
    stretch: usize,
}

pub fn join_stack_words(body: &mut Body<'_>, fields: &Fields<'_>) {
    let objects = fields
        .records("fixedStack")
        .filter_map(|object| Some((object.value("id")?, object.number("offset")?)));
    let offsets: FxHashMap<&str, u64> = objects.collect();
    for block in 0..body.blocks.len() {
        let words = find_words(body, block, &offsets);
        let are_neighbours =
            |a: &Word, b: &Word| (a.offset + 4, a.is_store, a.stretch) == (b.offset, b.is_store, b.stretch);
        let runs = words
            .chunk_by(are_neighbours)
            .flat_map(|run| run.chunks(1 + LOADS.len()))
            .filter(|run| run.len() > 1);
        let mut replacements = FxHashMap::default();
        for run in runs {
            let whole = body.new_register(Type::scalar(32 * run.len() as u16));
            let accesses = Vec::from_iter(run.iter().map(|word| &body.blocks[block].instrs[word.position]));
            replacements.extend(run.iter().map(|word| word.position).zip(joined(&accesses, whole)));
        }
        if !replacements.is_empty() {
            let instrs = std::mem::take(&mut body.blocks[block].instrs).into_iter().enumerate();
            let replaced = |(position, instr)| replacements.remove(&position).unwrap_or_else(|| vec![instr]);
            body.blocks[block].instrs = instrs.flat_map(replaced).collect();
        }
    }
}

fn find_words(body: &Body<'_>, block: usize, offsets: &FxHashMap<&str, u64>) -> Vec<Word> {
    let offset_of = |instr: &Instr<'_>| {
        let (data, place) = match instr.opcode {
            "G_LOAD" => (
                instr.defs().first()?,
                instr.memory.strip_prefix("(invariant load ")?.split_once(" from %fixed-stack.")?.1,
            ),
            "G_STORE" => {
                (instr.uses().first()?, instr.memory.strip_prefix("(store ")?.split_once(" into stack")?.1)
            }
            _ => return None,
        };
        let (ty, place) = (body.type_of(data)?, place.split(',').next()?);
        let is_word = u32::from(ty.element_bits(|_| None)?) * u32::from(ty.elements) == 32
            && MemoryOperand::parse_all(instr.memory, |_| None).next()?.ok()?.bits == 32
            && instr.operands().len() == 2;
        match instr.opcode {
            _ if !is_word => None,
            "G_LOAD" => offsets.get(place).copied(),
            _ if place.is_empty() => Some(0),
            _ => place.strip_prefix(" + ")?.parse::<u32>().ok().map(u64::from),
        }
    };
    let (mut words, mut stretch) = (Vec::new(), 0);
    for (position, instr) in body.blocks[block].instrs.iter().enumerate() {
        match offset_of(instr).filter(|offset| offset % 4 == 0 && *offset < u32::MAX.into()) {
            Some(offset) => {
                words.push(Word { position, offset, is_store: instr.opcode == "G_STORE", stretch })
            }
            None => {
                stretch += usize::from(!instr.memory.is_empty() || instr.opcode.starts_with("ADJCALLSTACK"))
            }
        }
    }
    words
}

/// What takes the place of each of `accesses`. The first load, or the last store, accesses `whole`.
fn joined<'a>(accesses: &[&Instr<'a>], whole: Operand<'a>) -> Vec<Vec<Instr<'a>>> {
    let (first, size) = (accesses[0], accesses.len() - 2);
    let mut replacements = vec![Vec::new(); accesses.len()];
    if first.opcode == "G_LOAD" {
        let mut load = Instr::of("G_LOAD", [whole], [first.uses()[0]]).in_place_of(first);
        load.memory = LOADS[size];
        replacements[0].push(load);
        for (bit, (access, replacement)) in (0..).step_by(32).zip(accesses.iter().zip(&mut replacements)) {
            let operands = [whole.as_use(), OperandKind::Immediate(bit).into()];
            replacement.push(Instr::of("G_EXTRACT", [access.defs()[0]], operands).in_place_of(access));
        }
    } else {
        let last = accesses[size + 1];
        let merge = Instr::of("G_MERGE_VALUES", [whole], accesses.iter().map(|store| store.uses()[0]))
            .in_place_of(last);
        let mut store = Instr::of("G_STORE", [], [whole.as_use(), first.uses()[1]]).in_place_of(last);
        store.memory = STORES[size];
        replacements[size + 1] = vec![merge, store];
    }
    replacements
}
