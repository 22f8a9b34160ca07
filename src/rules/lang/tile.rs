//! Tiles and copies: `(tile NAME PATTERN => (INSTRUCTION ARGUMENT...))`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::clauses::Clauses;
use super::form::{Form, Parsed};
use super::rule::split_arrow;
use super::term::{TermId, Terms};
use super::{Build, Holder, InstructionId, LocationId, Pattern, Place, Shape, Tables};
use crate::rules::term::Width;

/// Says that one instruction, or none, leaves a pattern's value in a location.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tile {
    pub name: String,
    pub place: Place,
    pub pattern: Pattern,
    pub size: u8,
    /// `None` if the only argument's register already holds the value.
    pub instruction: Option<InstructionId>,
    /// Which of the instruction's results holds it.
    pub result: u8,
    pub location: LocationId,
    pub arguments: Vec<Argument>,
    pub restates_meaning: bool,
    /// Added to the instruction's cost.
    pub cost: u32,
}

/// A tile that moves a value, and one of the locations that it may come from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CopyTile {
    /// An index into [`Tables::tiles`].
    pub number: u32,
    pub source: LocationId,
    pub destination: LocationId,
    /// `None` if the pattern states none.
    pub width: Option<Width>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument {
    /// A matched value or a constant, in any of these [`Tables::forms`].
    Value(Build, Range<u16>),
    /// One of [`Tables::registers`].
    Register(u8),
}

/// An argument whose width is not yet inferred.
enum Unlowered<'f> {
    Value(&'f Form, TermId, Range<u16>),
    Register(u8),
}

impl Tile {
    pub(super) fn parse(form: &Form, parts: &[Form], is_copy: bool, tables: &Tables) -> Parsed<Self> {
        let (name, left, right, clauses) = split_arrow(form, parts)?;
        let clauses = Clauses::new(clauses, &["if", "where", "cost"])?;
        let mut terms = Terms::new(tables);
        let root = terms.read_pattern(left)?;
        let (stated, call) = match right.call()? {
            ("in", [location, call]) => (Some(tables.location(location)?), call),
            _ => (None, right),
        };

        let (instruction, result, location, arguments) = match (call.call()?, stated) {
            (("in", [kind, value]), Some(location)) => {
                let reused =
                    Unlowered::Value(value, terms.read_template(value)?, tables.operand_forms(kind)?);
                (None, 0, location, vec![reused])
            }
            ((opcode, given), _) => {
                let id = tables.instruction(call, opcode)?;
                let results = &tables.instructions[id].results;
                let result = results.iter().position(|result| Some(result.location) == stated).unwrap_or(0);
                if let (None, Some(width)) = (stated, results[result].width) {
                    let width = terms.widths.fixed(width);
                    terms.require(root, width)?;
                }
                let arguments = read_arguments(call, given, id, &mut terms, tables)?;
                (Some(id), result as u8, stated.unwrap_or(results[result].location), arguments)
            }
        };

        let pattern = terms.pattern(root, &clauses)?;
        if is_copy != (pattern.terms[0].shape == Shape::Any) {
            return Err(left.expected(if is_copy {
                "a variable: a copy keeps its value"
            } else {
                "an operator or a constant"
            }));
        }
        let lower = |argument: Unlowered<'_>| match argument {
            Unlowered::Register(register) => Ok(Argument::Register(register)),
            Unlowered::Value(written, term, forms) => {
                match <[Build; 1]>::try_from(terms.template(term)?.steps) {
                    Ok([step]) => Ok(Argument::Value(step, forms)),
                    Err(_) => Err(written
                        .expected("a variable or a constant")
                        .help("a tile is one instruction; a rule can add the rest")),
                }
            }
        };
        Ok(Self {
            name: name.to_owned(),
            place: form.place,
            size: pattern.size() as u8,
            arguments: arguments.into_iter().map(lower).collect::<Parsed<_>>()?,
            pattern,
            instruction,
            result,
            location,
            restates_meaning: false,
            cost: clauses.number::<u16>("cost")?.unwrap_or(0).into(),
        })
    }

    /// The word that declared it.
    pub fn kind(&self) -> &'static str {
        match self.pattern.terms[0].shape {
            _ if self.restates_meaning => "instruction",
            Shape::Any => "copy",
            _ => "tile",
        }
    }

    /// The location from which a copy reads.
    pub(super) fn source(&self, tables: &Tables) -> Option<LocationId> {
        self.arguments.iter().find_map(|argument| match argument {
            Argument::Value(Build::Matched(_), forms) => {
                match tables.forms[usize::from(forms.start)].holders[..] {
                    [Holder::Location(location)] => Some(location),
                    _ => None,
                }
            }
            _ => None,
        })
    }
}

fn read_arguments<'f>(
    call: &Form,
    given: &'f [Form],
    instruction: InstructionId,
    terms: &mut Terms<'f, '_>,
    tables: &Tables,
) -> Parsed<Vec<Unlowered<'f>>> {
    let operands = &tables.instructions[instruction].operands;
    if given.len() != operands.len() {
        return Err(call.expected(&format!("{} arguments", operands.len())));
    }
    let mut arguments = Vec::new();
    for (argument, operand) in given.iter().zip(operands) {
        let register = tables.registers.iter().position(|(name, _)| argument.as_atom() == Some(name));
        arguments.push(match (register, argument.as_call()) {
            (Some(register), _) => Unlowered::Register(register as u8),
            (_, Some(("in", [kind, value]))) => {
                Unlowered::Value(value, terms.read_template(value)?, tables.operand_forms(kind)?)
            }
            _ => {
                let term = terms.read_template(argument)?;
                if let Some(width) = operand.width {
                    let width = terms.widths.fixed(width);
                    terms.require(term, width)?;
                }
                Unlowered::Value(argument, term, operand.forms.clone())
            }
        });
    }
    Ok(arguments)
}
