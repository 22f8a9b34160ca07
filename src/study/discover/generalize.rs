//! Turns a find into a general claim, by tests alone. The prover has the last word.
//!
//! Each constant of the pattern becomes a variable, and each of the replacement a formula of those. The claim is then
//! tried at many points, and its guard is the fewest conditions that keep the points where it held from the rest.

use fastrand::Rng;

use super::formula::{self, Condition, Point};
use super::samples::{agrees, draw, draw_inputs, float_format};
use super::term::{Machine, Program, Term, ones};
use super::windows::{Input, Window};
use crate::rules::lang::{Expr, Modes};
use crate::rules::term::Width;
use crate::verify::semantics::Format;

const TESTS_OF_FACTS: usize = 1500;
const TESTS_AT_POINT: usize = 48;
const POINTS: usize = 1500;
/// Formulas are compared on the first points only.
const RANKING_POINTS: usize = 250;
const MAX_RIVAL_FORMULAS: usize = 10;
const MAX_CONDITIONS: usize = 4;
const MAX_VARIABLE_CONSTANTS: usize = 4;
/// A constant that may take no more values than this is left as it is.
const FEW_VALUES: usize = 2;

/// A window, and something cheaper with its value.
#[derive(Clone)]
pub struct Find {
    pub window: Window,
    /// For a tile, the position of its instruction in the vocabulary. Otherwise it is a rule.
    pub tile: Option<usize>,
    /// The operands of the tile's instruction, or the rule's one template.
    pub parts: Vec<Term>,
    /// The value of the replacement, with the `parts` for its inputs.
    pub whole: Term,
    pub cost: u32,
    /// Both sides, for people.
    pub identity: String,
}

/// A find over more constants. In its terms, the window's inputs are followed by an input for each of the `variables`,
/// and then by one for each of the `formulas`.
#[derive(Clone)]
pub struct Claim {
    pub pattern: Term,
    pub parts: Vec<Term>,
    /// With only the facts that it needs.
    pub inputs: Vec<Input>,
    /// The modes that must be as in the window.
    pub modes: u32,
    pub variables: Vec<(u64, Width)>,
    pub formulas: Vec<(Expr, Width)>,
    pub guard: Vec<Condition>,
}

/// Runs both sides of a claim.
struct Trial<'t> {
    machine: &'t Machine<'t>,
    sides: [Program; 2],
    floats: Option<Format>,
}

impl Find {
    /// The width that shift amounts and masks refer to.
    pub fn main_width(&self) -> Width {
        Some(self.window.term.width())
            .filter(|&width| width > 1)
            .unwrap_or(self.window.term.operands()[0].width())
    }

    /// The most general first. The last is the find itself, with the facts that it needs.
    pub fn claims(&self, machine: &Machine<'_>) -> Vec<Claim> {
        let Some(concrete) = self.with_needed_facts(machine) else { return Vec::new() };
        let mut variables = self.window.term.constants();
        variables.retain(|&constant| !is_structural(constant));
        variables.truncate(MAX_VARIABLE_CONSTANTS);
        while !variables.is_empty() {
            match self.over(&concrete, &variables, machine) {
                Ok(general) => return vec![general, concrete],
                Err(hindrance) => _ = variables.remove(hindrance),
            }
        }
        vec![concrete]
    }

    fn trial<'t>(&self, claim: &Claim, machine: &'t Machine<'t>) -> Option<Trial<'t>> {
        let sides =
            [machine.compile(&claim.pattern)?, machine.compile(&self.whole.with_inputs(&claim.parts))?];
        let floats = float_format(&claim.pattern, machine);
        Some(Trial { machine, sides, floats })
    }

    fn with_needed_facts(&self, machine: &Machine<'_>) -> Option<Claim> {
        let mut claim = Claim {
            pattern: self.window.term.clone(),
            parts: self.parts.clone(),
            inputs: self.window.inputs.clone(),
            modes: 0,
            variables: Vec::new(),
            formulas: Vec::new(),
            guard: Vec::new(),
        };
        let hints = Vec::from_iter(claim.pattern.constants().into_iter().map(|(bits, _)| bits));
        let mut trial = self.trial(&claim, machine)?;
        for index in 0..claim.inputs.len() {
            let mut inputs = claim.inputs.clone();
            claim.inputs[index] = weakenings(inputs[index]).into_iter().find(|&weaker| {
                inputs[index] = weaker;
                trial.holds(&inputs, &[], &hints, TESTS_OF_FACTS) == Some(true)
            })?;
        }
        for mode in (0..machine.tables.modes.len()).filter(|_| machine.has_floats(&claim.pattern)) {
            let other = Machine::new(machine.tables, Modes::known(machine.modes.on ^ 1 << mode));
            let holds = self.trial(&claim, &other)?.holds(&claim.inputs, &[], &hints, TESTS_OF_FACTS);
            claim.modes |= u32::from(holds != Some(true)) << mode;
        }
        Some(claim)
    }

    /// The claim with these constants as `variables`, or the position of one that should stay as it is.
    fn over(
        &self,
        concrete: &Claim,
        variables: &[(u64, Width)],
        machine: &Machine<'_>,
    ) -> Result<Claim, usize> {
        let (values, widths): (Vec<u64>, Vec<Width>) = variables.iter().copied().unzip();
        let origin = Point::new(values, &widths, self.main_width());
        let first = concrete.inputs.len();
        let pattern = concrete.pattern.replace(&mut |part| {
            let position =
                variables.iter().position(|&(bits, width)| *part == Term::Constant(bits, width))?;
            Some(Term::Input(first + position, part.width()))
        });
        // Two constants of the replacement may be equal by chance, so each gets a formula of its own.
        let mut results = Vec::new();
        let mut with_formula = |part: &Term| match *part {
            Term::Constant(bits, width) if !is_structural((bits, width)) => {
                results.push((bits, width));
                Some(Term::Input(first + variables.len() + results.len() - 1, width))
            }
            _ => None,
        };
        let parts = self.parts.iter().map(|part| part.replace(&mut with_formula)).collect();
        let mut claim = Claim { pattern, parts, variables: variables.to_vec(), ..concrete.clone() };

        let all_formulas = formula::formulas(variables.len());
        let rivals = Vec::from_iter(results.iter().map(|&(bits, width)| {
            let fitting =
                all_formulas.iter().filter(|formula| origin.value(formula) as u64 & ones(width) == bits);
            let mut rivals = Vec::from_iter(fitting.take(MAX_RIVAL_FORMULAS).cloned());
            rivals.insert(
                usize::from(variables.iter().any(|variable| variable.0 == bits)).min(rivals.len()),
                Expr::Number(bits.into()),
            );
            rivals
        }));
        claim.formulas =
            rivals.iter().zip(&results).map(|(rivals, result)| (rivals[0].clone(), result.1)).collect();
        let (points, mut trial) =
            (draw_points(&origin, &widths, self.main_width()), self.trial(&claim, machine).ok_or(0usize)?);
        for index in (0..2).flat_map(|_| 0..rivals.len()) {
            let mut tried = claim.clone();
            let successes = Vec::from_iter(rivals[index].iter().map(|formula| {
                tried.formulas[index].0 = formula.clone();
                points[..RANKING_POINTS]
                    .iter()
                    .filter(|point| trial.holds_at(&tried, point) == Some(true))
                    .count()
            }));
            // The simplest that does nearly as well as any: a few more points may be luck.
            let most = successes.iter().copied().max().unwrap_or(0);
            let simplest = successes.iter().position(|&count| 4 * count >= 3 * most).unwrap_or(0);
            claim.formulas[index].0 = rivals[index][simplest].clone();
        }

        let verdicts = points.iter().filter_map(|point| Some((point, trial.holds_at(&claim, point)?)));
        let (good, bad): (Vec<_>, Vec<_>) = verdicts.partition(|&(_, holds)| holds);
        let [mut good, bad] =
            [good, bad].map(|points| Vec::from_iter(points.into_iter().map(|(point, _)| point)));
        let guard = separate(&mut good, &bad, &formula::conditions(&origin, &widths));
        let variety = |index: usize| {
            rustc_hash::FxHashSet::from_iter(good.iter().map(|point| point.constants[index])).len()
        };
        let least_free = (0..variables.len()).min_by_key(|&index| variety(index)).unwrap_or(0);
        claim.guard = guard.filter(|_| variety(least_free) > FEW_VALUES).ok_or(least_free)?;
        Ok(claim)
    }
}

impl Trial<'_> {
    /// Whether both sides agree in `count` tests, with the `constants` after the `inputs`. `None` if no test counts.
    fn holds(&mut self, inputs: &[Input], constants: &[u64], hints: &[u64], count: usize) -> Option<bool> {
        let (mut random, mut verdict, [pattern, replacement]) = (Rng::with_seed(2), None, &mut self.sides);
        for _ in 0..count {
            let mut values = draw_inputs(&mut random, inputs, hints);
            values.extend(constants);
            let Some(result) = pattern.run(self.machine, &values) else { continue };
            if !agrees(replacement.run(self.machine, &values), result, self.floats) {
                return Some(false);
            }
            verdict = Some(true);
        }
        verdict
    }

    fn holds_at(&mut self, claim: &Claim, point: &Point) -> Option<bool> {
        let computed = claim.formulas.iter().map(|(formula, _)| point.value(formula) as u64);
        let constants = Vec::from_iter(point.constants.iter().copied().chain(computed));
        self.holds(&claim.inputs, &constants, &point.constants, TESTS_AT_POINT)
    }
}

/// 0 and -1 mostly say what kind of operation it is, as in a negation or a complement.
fn is_structural((bits, width): (u64, Width)) -> bool {
    bits == 0 || bits == ones(width)
}

/// `input` with fewer facts, the fewest first, and then as it is.
fn weakenings(input: Input) -> Vec<Input> {
    let (plain, width) = (input.unknown(), input.width);
    let top_zeros = (1..width).map(|count| Input { zeros: ones(width) & !ones(width - count), ..plain });
    let low_zeros = (1..width).map(|count| Input { zeros: ones(count), ..plain });
    let signs = (2..=input.sign_bits).map(|sign_bits| Input { sign_bits, ..plain });
    let partial = top_zeros.chain(low_zeros).filter(|weaker| weaker.zeros & !input.zeros == 0);
    [plain].into_iter().chain(partial).chain(signs).chain([Input { sign_bits: 1, ..input }, input]).collect()
}

/// Points near `origin`. A constant mostly stays, or stays of its kind, or keeps its relation to the others.
fn draw_points(origin: &Point, widths: &[Width], main_width: Width) -> Vec<Point> {
    let (mut random, relations) = (Rng::with_seed(3), formula::relations(origin, widths));
    let mut draw_point = || {
        let mut constants = origin.constants.clone();
        for (bits, &width) in constants.iter_mut().zip(widths) {
            let place = random.u16(..=width);
            *bits = ones(width)
                & match random.u8(..8) {
                    0 | 1 => *bits,
                    2 if *bits <= main_width.into() => {
                        [0, 1, main_width - 1, main_width][random.usize(..4)].into()
                    }
                    2..=5 if *bits <= main_width.into() => random.u64(..=u64::from(main_width) + 1),
                    2..=4 if bits.is_power_of_two() => 1 << (place % width),
                    2..=4 if bits.wrapping_add(1) & *bits == 0 => ones(place),
                    5 => [ones(place), !ones(place), ones(place) << random.u16(..width)][random.usize(..3)],
                    _ => draw(&mut random, width, &origin.constants),
                };
        }
        if let Some((index, relation)) = relations.get(random.usize(..=2 * relations.len())) {
            constants[*index] = Point::new(constants.clone(), widths, main_width).value(relation) as u64
                & ones(widths[*index]);
        }
        Point::new(constants, widths, main_width)
    };
    (0..POINTS).map(|_| draw_point()).collect()
}

/// Conditions that no `bad` point meets all of. They give up as few `good` points as they can, and those are removed.
fn separate(good: &mut Vec<&Point>, bad: &[&Point], conditions: &[Condition]) -> Option<Vec<Condition>> {
    let meets = |point: &Point, condition: &Condition| point.value(&condition.expr) != 0;
    let (mut left, mut guard) = (bad.to_vec(), Vec::<Condition>::new());
    while !left.is_empty() {
        let merit = |condition: &&Condition| {
            let [lost, excluded] =
                [&*good, &left].map(|points| points.iter().filter(|point| !meets(point, condition)).count());
            // Shares, since there are many more points of one kind.
            (1000 * excluded * good.len()) / ((20 * lost + good.len()) * left.len()).max(1)
                + usize::from(excluded > 0)
        };
        let best = conditions
            .iter()
            .rev()
            .max_by_key(merit)
            .filter(|best| merit(best) > 0 && guard.len() <= MAX_CONDITIONS)?;
        left.retain(|point| meets(point, best));
        good.retain(|point| meets(point, best));
        guard.push(best.clone());
    }
    for position in (0..guard.len()).rev() {
        let condition = guard.remove(position);
        if bad.iter().any(|point| guard.iter().all(|other| meets(point, other))) {
            guard.insert(position, condition);
        }
    }
    (guard.len() <= MAX_CONDITIONS).then_some(guard)
}
