//! The `direct` and `table` declarations.
//!
//! A `direct` declares an [`Instruction`] whose results have no meaning, and the generic opcode or intrinsic that
//! always becomes it. A `table` holds facts from which a target composes further instructions.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::clauses::Clauses;
use super::form::{Form, Parsed};
use super::instruction::DeclaredResult;
use super::{Instruction, InstructionId, Lazy, LocationId, Place, Tables};
use crate::machine::MirTemplate;
use crate::rules::term::Width;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DirectTables {
    /// By opcode or intrinsic. The first that fits counts.
    rows: FxHashMap<String, Lazy<Vec<Direct>>>,
    lists: FxHashMap<String, Lazy<Vec<String>>>,
}

/// When and how an instruction is selected directly.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Direct {
    pub place: Place,
    pub instruction: InstructionId,
    pub parameters: Vec<Parameter>,
    /// The generic results that fit.
    pub result_sizes: Vec<Size>,
    pub joins: Vec<Join>,
    pub is_pure: bool,
    /// Whether the results are uniform, if that does not follow from the operands.
    pub uniform: Option<bool>,
    /// A bound on the first result.
    pub at_most: Option<u128>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Parameter {
    Ignored,
    /// This constant only.
    Literal(i128),
    /// Any constant. It is multiplied by `factor`, and written as a signed number of this many `bits`.
    Constant {
        name: String,
        bits: Width,
        factor: i128,
    },
    /// With no location, only a [`Join`] reads it.
    Register {
        name: String,
        size: Size,
        location: Option<LocationId>,
        if_divergent: IfDivergent,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Size {
    /// Extended to whole words.
    Any,
    Bits(Width),
    Pointer(u8),
    /// The instruction is repeated for each word.
    EachWord,
    /// The elements have this many bits, and the instruction is repeated for each.
    EachElement(Width),
}

/// What becomes of a value that differs by lane, in a location that holds one for the wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IfDivergent {
    FirstLane,
    /// The instruction is repeated for each distinct value.
    Waterfall,
    /// The declaration does not fit.
    Skip,
}

/// An operand that is made of pieces of others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Join {
    pub name: String,
    pub location: LocationId,
    /// The parameter, the first bit and the number of bits; lowest first.
    pub pieces: Vec<(usize, Width, Width)>,
}

const CLAUSES: [&str; 8] = ["operands", "results", "join", "mir", "pure", "uniform", "divergent", "at-most"];

impl DirectTables {
    pub fn rows(&self, source: &str) -> &[Direct] {
        self.rows.get(source).map_or(&[], |rows| rows)
    }

    pub fn list(&self, key: &str) -> Option<&[String]> {
        self.lists.get(key).map(|list| list.as_slice())
    }
}

impl Tables {
    pub(super) fn declare_table(&mut self, key: &Form, items: &[Form]) -> Parsed<()> {
        let items = items.iter().map(|item| item.atom().map(str::to_owned)).collect::<Parsed<Vec<_>>>()?;
        self.direct.lists.insert(key.atom()?.to_owned(), items.into());
        Ok(())
    }

    pub(super) fn declare_direct(&mut self, form: &Form, source: &Form, clauses: &[Form]) -> Parsed<()> {
        let clauses = Clauses::new(clauses, &CLAUSES)?;
        let parameters: Vec<_> =
            clauses.items("operands").map(|operand| self.parameter(operand)).collect::<Parsed<_>>()?;
        let result = |result: &Form| match result.list()? {
            [written, location] => {
                let size = size(written, written.atom()?)?;
                let width = if let Size::Bits(width) = size { Some(width) } else { None };
                Ok((size, DeclaredResult { location: self.location(location)?, width, meaning: None }))
            }
            _ => Err(result.expected("`(WIDTH LOCATION)`")),
        };
        let (result_sizes, results): (_, Vec<_>) =
            clauses.items("results").map(result).collect::<Parsed<_>>()?;
        let mut mir = MirTemplate::default();
        for line in clauses.items("mir") {
            mir.add_line(line.atom()?);
        }
        let direct = Direct {
            place: form.place,
            instruction: InstructionId::new(self.instructions.len()),
            result_sizes,
            joins: clauses
                .each("join")
                .map(|(join, parts)| self.join(join, parts, &parameters))
                .collect::<Parsed<_>>()?,
            is_pure: clauses.has("pure"),
            uniform: clauses.has("uniform").then_some(true).or(clauses.has("divergent").then_some(false)),
            at_most: clauses.number("at-most")?,
            parameters,
        };
        if mir.lines.is_empty() && !results.is_empty() {
            return Err(form.place.mistake("nothing defines the results").help("add `(mir \"LINE\")`"));
        }
        let name = source.atom()?.to_owned();
        self.direct.rows.entry(name.clone()).or_default().push(direct);
        let (operands, notes, limits) = (Vec::new(), Vec::new(), [u8::MAX; 4]);
        self.instructions.push(Lazy::from(Instruction {
            name,
            operands,
            results,
            mir,
            cost: 0,
            clobbers: None,
            limits,
            notes,
        }));
        Ok(())
    }

    fn parameter(&self, form: &Form) -> Parsed<Parameter> {
        let (variable, options) = match form.as_list() {
            Some([variable, options @ ..]) => (variable, options),
            _ => (form, &[][..]),
        };
        let text = variable.atom()?;
        let Some(register) = text.strip_prefix('?') else {
            return Ok(match text.strip_prefix('#') {
                Some(constant) => {
                    let (constant, factor) = constant.split_once('*').unwrap_or((constant, "1"));
                    let (name, bits) = constant.split_once(':').unwrap_or((constant, "64"));
                    let bits = bits.parse().ok().filter(|bits| (1..=64).contains(bits));
                    Parameter::Constant {
                        name: name.to_owned(),
                        bits: bits.ok_or_else(|| variable.expected("1 to 64 bits"))?,
                        factor: factor.parse().map_err(|_| variable.expected("a number after the `*`"))?,
                    }
                }
                None if text == "_" => Parameter::Ignored,
                None => Parameter::Literal(variable.number()?),
            });
        };
        let (name, written) = register.split_once(':').unwrap_or((register, "any"));
        let if_divergent = match options.get(1).map(Form::atom).transpose()? {
            None => IfDivergent::FirstLane,
            Some("waterfall") => IfDivergent::Waterfall,
            Some("if-uniform") => IfDivergent::Skip,
            Some(_) => return Err(options[1].expected("`waterfall` or `if-uniform`")),
        };
        let location = options.first().map(|location| self.location(location)).transpose()?;
        Ok(Parameter::Register {
            name: name.to_owned(),
            size: size(variable, written)?,
            location,
            if_divergent,
        })
    }

    fn join(&self, form: &Form, parts: &[Form], parameters: &[Parameter]) -> Parsed<Join> {
        let [name, location, pieces @ ..] = parts else {
            return Err(form.expected("`(join ?NAME LOCATION (?OPERAND FIRST-BIT BITS)...)`"));
        };
        let piece = |piece: &Form| {
            let [source, first, bits] = piece.list()? else {
                return Err(piece.expected("`(?OPERAND FIRST-BIT BITS)`"));
            };
            let wanted = source.atom()?.trim_start_matches('?');
            let is_named =
                |known: &Parameter| matches!(known, Parameter::Register { name, .. } if name == wanted);
            let position =
                parameters.iter().position(is_named).ok_or_else(|| source.expected("an operand"))?;
            let bits = Some(bits.number::<Width>()?)
                .filter(|bits| (1..=1024).contains(bits))
                .ok_or_else(|| bits.expected("1 to 1024 bits"))?;
            Ok((position, first.number()?, bits))
        };
        if !(1..=32).contains(&pieces.len()) {
            return Err(form.expected("1 to 32 pieces"));
        }
        Ok(Join {
            name: name.atom()?.trim_start_matches('?').to_owned(),
            location: self.location(location)?,
            pieces: pieces.iter().map(piece).collect::<Parsed<_>>()?,
        })
    }
}

fn size(form: &Form, text: &str) -> Parsed<Size> {
    let size = match (text, text.strip_prefix('p')) {
        ("any", _) => Some(Size::Any),
        ("word", _) => Some(Size::EachWord),
        ("each-16" | "each-32" | "each-64", _) => text["each-".len()..].parse().ok().map(Size::EachElement),
        (_, Some(space)) => space.parse().ok().map(Size::Pointer),
        _ => text.parse().ok().map(Size::Bits),
    };
    size.ok_or_else(|| form.expected("a width, a pointer such as `p3`, `word`, `each-32` or `any`"))
}
