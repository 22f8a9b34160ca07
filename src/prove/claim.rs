//! What there is to prove, and at which widths.

use super::instance::{self, Choices, Stop};
use super::problem::Problem;
use crate::lang::{Exactness, Expr, Fact, Function, Pattern, Place, Rule, Shape, Tables, Tile, WidthTest};
use crate::semantics::Semantics;
use crate::term::{Access, Facts, Graph, Id, MAX_CONSTANT_WIDTH, Node, Op, Sort, Width};

/// Where a pattern leaves a width open: each width that has registers, and one of each kind between them.
const WIDTHS: [Width; 13] = [1, 2, 5, 8, 16, 24, 32, 48, 64, 96, 128, 192, 256];
/// Where it leaves three or more open.
const FEWER_WIDTHS: [Width; 8] = [1, 8, 16, 24, 32, 64, 96, 128];
/// Bounds on the work for one claim. The built-in ones need less than a tenth.
const MAX_TYPING_STEPS: usize = 1_000_000;
const MAX_ATTEMPTS: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub enum Claim<'t> {
    Rule(&'t Rule),
    Tile(&'t Tile),
}

impl<'t> Claim<'t> {
    /// Every rule, copy and tile, but for the tiles that only restate an instruction's meaning.
    pub fn all(tables: &'t Tables) -> impl Iterator<Item = Self> {
        let sets = [&tables.simplify, &tables.expand, &tables.legalize, &tables.combine];
        let tiles = tables.tiles.iter().filter(|tile| !tile.restates_meaning).map(Self::Tile);
        sets.into_iter().flat_map(|set| &set.rules).map(Self::Rule).chain(tiles)
    }

    pub fn parts(self) -> (&'t str, Place, &'t Pattern) {
        match self {
            Self::Rule(rule) => (&rule.name, rule.place, &rule.pattern),
            Self::Tile(tile) => (&tile.name, tile.place, &tile.pattern),
        }
    }

    pub fn is_inexact(self) -> bool {
        matches!(self, Self::Rule(rule) if rule.exactness == Exactness::Inexact)
    }

    /// One problem for each choice of widths, modes and sizes that the guard does not plainly rule out.
    /// The error says why the claim cannot be checked.
    pub fn problems(self, tables: &Tables, semantics: &Semantics<'_>) -> Result<Vec<Problem>, &'static str> {
        let too_many = "it leaves too many widths open";
        let mut typings = Typings::new(self.parts().2, tables);
        typings.extend(&mut Vec::new()).ok_or(too_many)?;
        let (mut problems, mut attempts) = (Vec::new(), 0..MAX_ATTEMPTS);
        for widths in &typings.found {
            let (mut choices, mut lanes) = (Choices::default(), 1);
            loop {
                attempts.next().ok_or(too_many)?;
                match instance::build(self, widths, lanes, &mut choices, tables, semantics) {
                    Ok(problem) => problems.push(problem),
                    Err(Stop::Unsupported(reason)) => return Err(reason),
                    Err(Stop::NeedsLanes) => {
                        (choices, lanes) = (Choices::default(), tables.layout.lanes.into());
                        continue;
                    }
                    Err(Stop::Meaningless(_) | Stop::NoMatch) => {}
                }
                if !choices.advance() {
                    break;
                }
            }
        }
        Ok(problems)
    }
}

/// Finds each way to give the terms of a pattern widths that suit its operators.
struct Typings<'t> {
    pattern: &'t Pattern,
    tables: &'t Tables,
    open: Vec<Width>,
    found: Vec<Vec<Width>>,
    steps: std::ops::Range<usize>,
}

impl<'t> Typings<'t> {
    fn new(pattern: &'t Pattern, tables: &'t Tables) -> Self {
        let open_count = pattern.terms.iter().filter(|term| term.width == WidthTest::Any).count();
        let mut open = if open_count < 3 { WIDTHS.to_vec() } else { FEWER_WIDTHS.to_vec() };
        pattern.guards.iter().for_each(|guard| named_widths(guard, &mut open));
        open.sort_unstable();
        open.dedup();
        Self { pattern, tables, open, found: Vec::new(), steps: 0..MAX_TYPING_STEPS }
    }

    fn extend(&mut self, widths: &mut Vec<Width>) -> Option<()> {
        self.steps.next()?;
        let Some(term) = self.pattern.terms.get(widths.len()) else {
            self.found.push(widths.clone());
            return Some(());
        };
        let candidates = match term.width {
            WidthTest::Is(width) => vec![width],
            WidthTest::Like(earlier) => vec![widths[usize::from(earlier)]],
            WidthTest::Any => self.open.iter().copied().chain(self.implied_width(widths)).collect(),
        };
        for width in candidates {
            widths.push(width);
            let is_constant = matches!(term.shape, Shape::AnyConstant | Shape::Literal(_));
            if (!is_constant || width <= MAX_CONSTANT_WIDTH) && self.last_fits(widths) {
                self.extend(widths)?;
            }
            widths.pop();
        }
        Some(())
    }

    /// The width of a `concat` of fixed parts, if that is an unusual one.
    fn implied_width(&self, widths: &[Width]) -> Option<Width> {
        let Shape::Apply { op: Op::CONCAT, first, .. } = self.pattern.terms[widths.len()].shape else {
            return None;
        };
        let fixed = |term: u8| match self.pattern.terms[usize::from(term)].width {
            WidthTest::Is(width) => Some(width),
            _ => None,
        };
        fixed(first)?.checked_add(fixed(first + 1)?).filter(|sum| !self.open.contains(sum))
    }

    /// Whether the operator whose last operand was just given a width, if there is one, is well typed.
    fn last_fits(&self, widths: &[Width]) -> bool {
        self.pattern.terms.iter().zip(widths).all(|(term, &width)| match term.shape {
            Shape::Apply { op, first, arity, .. }
                if arity > 0 && usize::from(first + arity) == widths.len() =>
            {
                is_well_typed(op, width, &widths[first.into()..], self.tables)
            }
            _ => true,
        })
    }
}

/// Adds the numbers in each test such as `(= w 256 512)`.
fn named_widths(guard: &Expr, widths: &mut Vec<Width>) {
    let Expr::Apply(function, arguments) = guard else { return };
    if *function == Function::Equal && arguments.iter().any(|side| matches!(side, Expr::Fact(Fact::Width, _)))
    {
        let numbers = arguments.iter().filter_map(Expr::number);
        widths.extend(
            numbers.filter(|number| (1..=instance::MAX_WIDTH.into()).contains(number)).map(|n| n as Width),
        );
    }
    arguments.iter().for_each(|argument| named_widths(argument, widths));
}

/// Leaves aside the constant operand of `extract` and `sext-inreg`. An address must be as wide as some pointer.
pub fn is_well_typed(op: Op, width: Width, operands: &[Width], tables: &Tables) -> bool {
    struct Operands(Vec<Facts>);
    impl Graph for Operands {
        fn nodes(&self, _value: Id) -> &[Node] {
            &[]
        }

        fn facts(&self, value: Id) -> &Facts {
            &self.0[usize::from(value)]
        }
    }
    let harmless = u128::from(op == Op::SEXT_INREG);
    let graph = Operands(operands.iter().map(|&width| Facts::of_constant(width, harmless)).collect());
    let ids: Vec<Id> = (0..operands.len()).map(Id::from).collect();
    let address_fits = match (tables.operators[op].operands.last(), operands) {
        (Some(Sort::Fixed(Access::WIDTH)), [.., address, _]) => {
            tables.layout.address_spaces.iter().any(|space| space.pointer_bits == *address)
        }
        _ => true,
    };
    address_fits
        && (op != Op::BSWAP || width.is_multiple_of(16))
        && Node::new(op, width, &ids).is_well_typed(&graph, &tables.operators)
}
