//! The instructions that a search may use, and what experiment shows of each operand.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::term::{MAX_WIDTH, Machine, Program, Term, ones};
use crate::rules::lang::{
    Bindings, Expr, Holder, Instruction, LocationId, Meaning, Pattern, Shape, WidthTest,
};
use crate::rules::rewrite::match_value;
use crate::rules::term::Width;
use crate::select::egraph::Snapshot;
use crate::select::tile::FREE_COST;

const MAX_OPERANDS: usize = 3;
const PROBES: usize = 24;
/// Dot products, permutes and their like take more steps than this.
const LONG_PROGRAM: u64 = 16;

/// One result of an instruction, as a function of its operands.
#[derive(Clone)]
pub struct Word {
    pub name: String,
    pub location: LocationId,
    pub is_uniform: bool,
    pub cost: u32,
    pub meaning: Term,
    pub program: Program,
    pub has_floats: bool,
    pub operands: Vec<Operand>,
}

#[derive(Clone)]
pub struct Operand {
    pub width: Width,
    /// Where a value that is no constant may be, the best first.
    pub locations: Vec<LocationId>,
    pub must_be_uniform: bool,
    pub immediates: Vec<Holder>,
    pub inversion: Inversion,
}

/// How an operand can be found from the result and the other operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inversion {
    /// One of the [`guesses`] is right, and no other value is.
    Unique,
    /// One of them is right, but some of its bits may not matter.
    Partial,
    /// Each of its bytes decides one byte of the result.
    ByByte,
    /// Only by trying.
    None,
}

/// What an operand may be if the result is `wanted`, and is `at_zero` when that operand is 0.
pub fn guesses(wanted: u64, at_zero: u64) -> [u64; 6] {
    [wanted ^ at_zero, wanted.wrapping_sub(at_zero), at_zero.wrapping_sub(wanted), wanted, 0, u64::MAX]
}

/// Every instruction that is a pure function of up to three values. Of those with one meaning, the cheapest.
pub fn vocabulary(machine: &Machine<'_>) -> Vec<Word> {
    let (mut words, mut positions) = (Vec::<Word>::new(), FxHashMap::default());
    for instruction in machine.tables.instructions.iter().filter(|instruction| instruction.cost > FREE_COST) {
        for word in
            (0..instruction.results.len()).filter_map(|result| Word::new(instruction, result, machine))
        {
            let takes =
                Vec::from_iter(word.operands.iter().map(|it| (it.locations.is_empty(), it.must_be_uniform)));
            let position =
                *positions.entry((word.meaning.clone(), word.is_uniform, takes)).or_insert(words.len());
            match words.get_mut(position) {
                Some(known) if known.cost <= word.cost => {}
                Some(known) => *known = word,
                None => words.push(word),
            }
        }
    }
    // A search takes them in this order until its work is spent.
    words.sort_by_key(|word| (word.program.length() > LONG_PROGRAM, word.operands.len(), word.cost));
    words
}

impl Word {
    fn new(instruction: &Instruction, result: usize, machine: &Machine<'_>) -> Option<Self> {
        let (tables, declared) = (machine.tables, &instruction.results[result]);
        let Meaning { pattern, operand_terms } = declared.meaning.as_ref()?;
        let bindings = Bindings { modes: machine.modes, ..Bindings::default() };
        let holds = |guard: &Expr| {
            !guard.any(&|expr| matches!(expr, Expr::Fact(..))) && guard.holds(&Snapshot::default(), &bindings)
        };
        let meaning = read(pattern, 0, operand_terms).filter(|term| matches!(term, Term::Apply(..)))?;
        if !pattern.guards.iter().all(holds)
            || operand_terms.contains(&None)
            || operand_terms.len() > MAX_OPERANDS
        {
            return None;
        }
        let mut operands = Vec::new();
        for operand in &instruction.operands {
            let mut forms = operand.forms.clone().map(|form| &tables.forms[usize::from(form)]);
            let holders = &forms.find(|form| form.pattern.is_none())?.holders;
            let location = |holder: &Holder| if let Holder::Location(id) = holder { Some(*id) } else { None };
            let locations = Vec::from_iter(holders.iter().filter_map(location));
            operands.push(Operand {
                width: operand.width.filter(|width| (1..=MAX_WIDTH).contains(width))?,
                must_be_uniform: locations.iter().all(|&location| tables[location].uniform),
                locations,
                immediates: holders
                    .iter()
                    .copied()
                    .filter(|holder| matches!(holder, Holder::Immediate(_)))
                    .collect(),
                inversion: Inversion::None,
            });
        }
        let mut word = Self {
            name: instruction.name.clone(),
            location: declared.location,
            is_uniform: tables[declared.location].uniform,
            cost: instruction.cost,
            program: machine.compile(&meaning)?,
            has_floats: machine.has_floats(&meaning),
            meaning,
            operands,
        };
        for position in 0..word.operands.len() {
            word.operands[position].inversion = word.probe(position, machine);
        }
        let has_variable = word.operands.iter().any(|operand| !operand.locations.is_empty());
        (has_variable && (1..=MAX_WIDTH).contains(&word.width())).then_some(word)
    }

    pub fn width(&self) -> Width {
        self.meaning.width()
    }

    fn probe(&mut self, position: usize, machine: &Machine<'_>) -> Inversion {
        let (mut random, width) = (Rng::with_seed(0), self.operands[position].width);
        let (mut is_guessed, mut is_unique) = (self.width() > 1 && !self.has_floats || width == 1, true);
        let mut is_by_byte = width == self.width() && width > 8 && !self.has_floats;
        for _ in 0..PROBES {
            let mut args =
                Vec::from_iter(self.operands.iter().map(|operand| random.u64(..) & ones(operand.width)));
            let given = args[position] & if random.bool() { u64::MAX } else { 0x0707_0707_0707_0707 };
            let mut at = |bits: u64| {
                args[position] = bits;
                self.program.run(machine, &args).unwrap_or(0)
            };
            let (wanted, at_zero) = (at(given), at(0));
            is_guessed &= guesses(wanted, at_zero).into_iter().any(|guess| at(guess) == wanted);
            for bit in 0..width {
                let changed = at(given ^ 1 << bit) ^ wanted;
                is_unique &= changed != 0;
                is_by_byte &= changed & !(0xff << (bit & !7)) == 0;
            }
        }
        match (is_guessed, is_unique, is_by_byte) {
            (true, true, _) => Inversion::Unique,
            (true, false, _) => Inversion::Partial,
            (false, _, true) => Inversion::ByByte,
            (false, _, false) => Inversion::None,
        }
    }
}

impl Operand {
    /// What the constant adds to the instruction's cost, if it fits.
    pub fn cost_as_immediate(&self, bits: u64, machine: &Machine<'_>) -> Option<u32> {
        let mut graph = Snapshot::default();
        let class = graph.constant(self.width, bits.into());
        let fits = |pattern: &Pattern| {
            match_value(pattern, &graph, class, machine.modes, |_| std::ops::ControlFlow::Break(()))
                .is_break()
        };
        let kinds = self.immediates.iter().filter_map(|&holder| machine.tables.immediate(holder));
        kinds.filter(|kind| fits(&kind.pattern)).map(|kind| kind.cost).min()
    }
}

/// The term at `position` of a meaning. `None` if a width is open.
fn read(pattern: &Pattern, position: u8, operand_terms: &[Option<u8>]) -> Option<Term> {
    let term = pattern.terms[usize::from(position)];
    if let Shape::Same(earlier) = term.shape {
        return read(pattern, earlier, operand_terms);
    }
    let WidthTest::Is(width) = term.width else { return None };
    match term.shape {
        Shape::Literal(number) => Term::constant(number, width),
        Shape::Apply { op, first, arity, .. } => {
            let operands = (first..first + arity).map(|operand| read(pattern, operand, operand_terms));
            Some(Term::Apply(op, width, operands.collect::<Option<_>>()?))
        }
        _ => Some(Term::Input(operand_terms.iter().position(|&at| at == Some(position))?, width)),
    }
}
