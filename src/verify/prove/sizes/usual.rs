//! The sizes that programs have most often.

use super::{AxisKind, SizeSpace, Sizes, TOO_MANY};
use crate::rules::lang::{Expr, Fact, Function, Pattern, Shape, Tables, WidthTest};
use crate::rules::term::{MAX_CONSTANT_WIDTH, Op, Width, mask};
use crate::verify::prove::claim::is_well_typed;
use crate::verify::prove::instance::MAX_WIDTH;

/// The values of an open width: each that has registers, and a few odd ones between them.
const WIDTHS: [Width; 13] = [1, 2, 5, 8, 16, 24, 32, 48, 64, 96, 128, 192, 256];
/// The same, for a pattern that leaves three or more widths open.
const FEWER_WIDTHS: [Width; 8] = [1, 8, 16, 24, 32, 64, 96, 128];
const OFFSETS: [i128; 12] = [0, 1, 8, 16, 24, 31, 32, 40, 64, 72, 96, 128];
const ACCESS_SIZES: [i128; 10] = [8, 16, 24, 32, 48, 64, 96, 128, 256, 512];
/// Bounds on the work for one claim.
const MAX_TYPING_STEPS: usize = 1_000_000;
const MAX_SIZES: usize = 100_000;

impl SizeSpace<'_> {
    /// Returns each well-typed combination of the usual sizes, or fails if there are too many.
    pub fn usual(&self) -> Result<Vec<Sizes>, &'static str> {
        let mut typings = Typings::new(self.pattern(), self.tables);
        typings.extend(&mut Vec::new()).ok_or(TOO_MANY)?;
        let bare = |widths: Vec<Width>| Sizes { numbers: vec![None; widths.len()], widths };
        let mut all: Vec<_> = typings.found.into_iter().map(bare).collect();
        for &axis in self.axes.iter().filter(|axis| axis.kind != AxisKind::Width) {
            let values = if axis.kind == AxisKind::Offset { &OFFSETS[..] } else { &ACCESS_SIZES };
            if all.len() * values.len() > MAX_SIZES {
                return Err(TOO_MANY);
            }
            let with = |sizes: &Sizes, value: i128| {
                let mut sizes = sizes.clone();
                self.set(&mut sizes, axis, value);
                (value as u128 <= mask(sizes.widths[axis.term])).then_some(sizes)
            };
            all =
                all.iter().flat_map(|sizes| values.iter().filter_map(|&value| with(sizes, value))).collect();
        }
        Ok(all)
    }
}

/// The well-typed assignments of widths to a pattern's terms, found by backtracking.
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

    /// Finds every assignment that starts with `widths`. Returns `None` if it runs out of steps.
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

    /// Returns the width of the next term if that is a `concat` of fixed parts, and the width is not a usual
    /// one.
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

    /// Returns false if the last of `widths` completes the operands of an operator, and they do not suit it.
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

/// Adds to `widths` the numbers in each test such as `(= w 256 512)`.
fn named_widths(guard: &Expr, widths: &mut Vec<Width>) {
    let Expr::Apply(function, arguments) = guard else { return };
    if *function == Function::Equal && arguments.iter().any(|side| matches!(side, Expr::Fact(Fact::Width, _)))
    {
        let numbers = arguments.iter().filter_map(Expr::number);
        widths.extend(numbers.filter(|number| (1..=MAX_WIDTH.into()).contains(number)).map(|n| n as Width));
    }
    arguments.iter().for_each(|argument| named_widths(argument, widths));
}
