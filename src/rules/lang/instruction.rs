//! The `instruction` declaration: operands, results with their meanings, cost and MIR text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::clauses::Clauses;
use super::form::{Form, Parsed};
use super::term::Terms;
use super::tile::{Argument, Tile};
use super::{Build, LocationId, Pattern, Resources, Tables};
use crate::index::index_type;
use crate::machine::MirTemplate;
use crate::rules::term::Width;

index_type! {
    /// An instruction in [`Tables::instructions`].
    #[derive(Serialize, Deserialize)]
    InstructionId
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instruction {
    pub name: String,
    pub operands: Vec<DeclaredOperand>,
    pub results: Vec<DeclaredResult>,
    /// Its last line defines the results. An instruction that only joins effects has no line.
    pub mir: MirTemplate,
    pub cost: u32,
    /// The flag that it overwrites without giving it a meaning.
    pub clobbers: Option<LocationId>,
    pub limits: Resources,
    /// What the language keeps for the target's own code, such as an encoding: each key, and its atoms.
    pub notes: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeclaredOperand {
    /// Its variable, such as `?a`.
    pub name: String,
    /// `None` if the instruction takes any width.
    pub width: Option<Width>,
    /// The ways to supply it, in [`Tables::forms`].
    pub forms: Range<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeclaredResult {
    pub location: LocationId,
    pub width: Option<Width>,
    /// `None` for a `direct` instruction, which no rule rewrites to and no simulator runs.
    pub meaning: Option<Meaning>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Meaning {
    /// What a result is, as a term over the operands, where the instruction's guards hold.
    pub pattern: Pattern,
    /// The term of the pattern that each operand stands for, if it is mentioned.
    pub operand_terms: Vec<Option<u8>>,
}

/// Operands and results are numbered in a byte.
const MAX_REGISTERS: usize = 128;

const CLAUSES: [&str; 10] =
    ["operands", "temporaries", "result", "mir", "cost", "clobbers", "limit", "if", "where", "notes"];

impl Instruction {
    /// Also returns the tiles that restate its meanings.
    pub(super) fn parse(
        form: &Form,
        name: &str,
        clauses: &[Form],
        tables: &Tables,
    ) -> Parsed<(Self, Vec<Tile>)> {
        let clauses = Clauses::new(clauses, &CLAUSES)?;
        let mut declared = Vec::new();
        for operand in clauses.items("operands") {
            let [variable, kind] = operand.list()? else {
                return Err(operand.expected("`(?NAME:WIDTH KIND)`"));
            };
            declared.push((variable, tables.operand_forms(kind)?));
        }
        let names: Vec<&str> = declared
            .iter()
            .map(|(variable, _)| Ok(variable.atom()?.split(':').next().unwrap_or("")))
            .collect::<Parsed<_>>()?;
        let temporaries = clauses.items("temporaries").map(Form::atom).collect::<Parsed<Vec<_>>>()?;
        if names.len().max(temporaries.len()).max(clauses.each("result").count()) > MAX_REGISTERS {
            let message = format!("`{name}` has more than {MAX_REGISTERS} operands, results or temporaries");
            return Err(form.place.mistake(message));
        }
        let mut instruction = Self {
            name: name.to_owned(),
            operands: declared
                .iter()
                .zip(&names)
                .map(|((_, forms), &name)| DeclaredOperand {
                    name: name.to_owned(),
                    width: None,
                    forms: forms.clone(),
                })
                .collect(),
            results: Vec::new(),
            mir: template(&clauses, &[&names[..], &temporaries].concat())?,
            cost: clauses
                .number::<u16>("cost")?
                .ok_or_else(|| form.place.mistake(format!("`{name}` has no `(cost N)`")))?
                .into(),
            clobbers: clauses.one("clobbers")?.map(|flag| tables.location(flag)).transpose()?,
            limits: [u8::MAX; 4],
            notes: clauses.items("notes").map(note).collect::<Parsed<_>>()?,
        };
        for (limit, arguments) in clauses.each("limit") {
            let [resource, most] = arguments else { return Err(limit.expected("`(limit RESOURCE N)`")) };
            instruction.limits[tables.resource(resource)?] = most.number()?;
        }

        let mut tiles = Vec::new();
        for (result, arguments) in clauses.each("result") {
            let [location, meaning] = arguments else {
                return Err(result.expected("`(result LOCATION MEANING)`"));
            };
            let mut terms = Terms::new(tables);
            let variables = declared
                .iter()
                .map(|(variable, _)| terms.read_pattern(variable))
                .collect::<Parsed<Vec<_>>>()?;
            let root = terms.read_pattern(meaning)?;
            let mut pattern = terms.pattern(root, &clauses)?;
            let fixed = |term| terms.widths.number(terms.width_of(term)).map(|width| width as Width);
            for (operand, &variable) in instruction.operands.iter_mut().zip(&variables) {
                operand.width = operand.width.or(fixed(variable));
            }
            let location = tables.location(location)?;
            // A meaning that leaves an operand out, or is only an operand, says nothing about what to match.
            let operand_terms: Vec<_> = names.iter().map(|name| terms.position_of(name)).collect();
            let (positions, meaning): (Option<Vec<u8>>, _) =
                (operand_terms.iter().copied().collect(), pattern.clone());
            if let Some(positions) = positions.filter(|_| pattern.terms[0].shape != super::Shape::Any) {
                let forms_at =
                    |term: u8| positions.iter().position(|&at| at == term).map(|index| &declared[index].1);
                pattern.skip_mirror_images(|a, b| forms_at(a) == forms_at(b));
                let argument = |(&term, (_, forms)): (&u8, &(_, Range<u16>))| {
                    Argument::Value(Build::Matched(term), forms.clone())
                };
                tiles.push(Tile {
                    name: name.to_owned(),
                    place: form.place,
                    size: pattern.size() as u8,
                    pattern,
                    instruction: Some(InstructionId::new(tables.instructions.len())),
                    result: instruction.results.len() as u8,
                    location,
                    arguments: positions.iter().zip(&declared).map(argument).collect(),
                    restates_meaning: true,
                    cost: 0,
                });
            }
            instruction.results.push(DeclaredResult {
                location,
                width: fixed(root),
                meaning: Some(Meaning { pattern: meaning, operand_terms }),
            });
        }
        if instruction.results.is_empty() {
            return Err(form
                .place
                .mistake(format!("`{name}` has no meaning"))
                .help("add `(result LOCATION TERM)`"));
        }
        Ok((instruction, tiles))
    }
}

fn note(form: &Form) -> Parsed<(String, Vec<String>)> {
    let (key, atoms) = form.call()?;
    Ok((key.to_owned(), atoms.iter().map(|atom| atom.atom().map(str::to_owned)).collect::<Parsed<_>>()?))
}

/// Reads the `mir` clause, which may mention only `names`.
fn template(clauses: &Clauses<'_>, names: &[&str]) -> Parsed<MirTemplate> {
    let mut template = MirTemplate::with_names(names.iter().copied());
    for line in clauses.items("mir") {
        template.add_line(line.atom()?);
        if let Some(unknown) = template.names.get(names.len()) {
            return Err(line.unknown("operand", unknown, names.iter().copied()));
        }
    }
    Ok(template)
}
