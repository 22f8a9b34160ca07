//! A claim is what one rule or tile asserts: that its two sides have the same value.

use super::instance::{self, Choices, Stop};
use super::obligation::Obligation;
use super::sizes::Sizes;
use crate::rules::lang::{Exactness, Pattern, Place, Rule, Tables, Tile};
use crate::rules::term::{Access, Facts, Graph, Node, Op, Sort, Width};
use crate::verify::semantics::Semantics;

/// A bound on the choices of modes and registers at one set of sizes.
const MAX_ATTEMPTS: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub enum Claim<'t> {
    Rule(&'t Rule),
    Tile(&'t Tile),
}

impl<'t> Claim<'t> {
    /// Returns every rule, copy and tile, except the tiles that only restate an instruction's meaning.
    pub fn all(tables: &'t Tables) -> impl Iterator<Item = Self> {
        let sets = [&tables.simplify, &tables.expand, &tables.legalize, &tables.combine];
        let tiles = tables.tiles.iter().filter(|tile| !tile.restates_meaning).map(|tile| Self::Tile(tile));
        sets.into_iter().flat_map(|set| &set.rules).map(|rule| Self::Rule(rule)).chain(tiles)
    }

    /// Returns its name, where it is declared, and its left side.
    pub fn parts(self) -> (&'t str, Place, &'t Pattern) {
        match self {
            Self::Rule(rule) => (&rule.name, rule.place, &rule.pattern),
            Self::Tile(tile) => (&tile.name, tile.place, &tile.pattern),
        }
    }

    pub fn is_inexact(self) -> bool {
        matches!(self, Self::Rule(rule) if rule.exactness == Exactness::Inexact)
    }

    /// Returns a key that is equal for two claims that say the same, whatever their names, kinds and files.
    pub fn statement(self) -> String {
        let Pattern { terms, guards, .. } = self.parts().2;
        let result = match self {
            Self::Rule(rule) => format!("{:?}", rule.template),
            Self::Tile(tile) => format!("{:?}", (tile.instruction, tile.location, &tile.arguments)),
        };
        format!("{terms:?} {guards:?} {result}")
    }

    /// Returns an obligation for each choice of modes and registers that the guard does not plainly rule out, or
    /// why the claim cannot be checked.
    pub fn obligations(
        self,
        sizes: &Sizes,
        tables: &Tables,
        semantics: &Semantics<'_>,
    ) -> Result<Vec<Obligation>, &'static str> {
        let (mut obligations, mut choices, mut lanes) = (Vec::new(), Choices::default(), 1);
        for _ in 0..MAX_ATTEMPTS {
            match instance::build(self, sizes, lanes, &mut choices, tables, semantics) {
                Ok(obligation) => obligations.push(obligation),
                Err(Stop::Unsupported(reason)) => return Err(reason),
                Err(Stop::NeedsLanes) => {
                    (choices, lanes) = (Choices::default(), tables.layout.lanes.into());
                    continue;
                }
                Err(Stop::Meaningless(_) | Stop::NoMatch) => {}
            }
            if !choices.advance() {
                return Ok(obligations);
            }
        }
        Err("it leaves too many modes and registers open")
    }
}

/// Returns whether these widths suit `op`, whatever the constant operand of an `extract` or a `sext-inreg`
/// is. An address must be as wide as some pointer of the target.
pub fn is_well_typed(op: Op, width: Width, operands: &[Width], tables: &Tables) -> bool {
    struct Operands(Vec<Facts>);
    impl Graph<usize> for Operands {
        fn nodes(&self, _value: usize) -> &[Node<usize>] {
            &[]
        }

        fn facts(&self, value: usize) -> &Facts {
            &self.0[value]
        }
    }
    let harmless = u128::from(op == Op::SEXT_INREG);
    let graph = Operands(operands.iter().map(|&width| Facts::of_constant(width, harmless)).collect());
    let ids: Vec<usize> = (0..operands.len()).collect();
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
