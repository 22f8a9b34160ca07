//! Adds each kind of declaration to the tables.

use super::clauses::Clauses;
use super::form::{Form, Parsed};
use super::load::Loader;
use super::source::SourceFile;
use super::tables::AddressSpace;
use super::term::Terms;
use super::{
    CopyTile, Holder, Immediate, Instruction, InstructionId, Location, LocationId, OperandForm, Resources,
    Rule, Tile,
};
use crate::rules::term::{MAX_ARITY, Operator, Sort, Traits};

/// Locations are kept in 32-bit sets, and immediates in 64-bit ones.
const MAX_LOCATIONS: usize = 32;
const MAX_IMMEDIATES: usize = 64;
const MAX_MODES: usize = 32;

const DECLARATIONS: &[&str] = &[
    "cost",
    "extra-cost",
    "loop-weight",
    "direct",
    "table",
    "meaning",
    "denormals",
    "simplify",
    "expand",
    "legalize",
    "rule",
    "tile",
    "copy",
    "instruction",
    "operator",
    "operand",
    "immediate",
    "location",
    "register",
    "resources",
    "modes",
    "foldable",
    "address-space",
    "layout",
    "processor",
    "variants",
    "feature",
    "include",
];

impl Loader {
    pub(super) fn declare(&mut self, form: &Form) -> Parsed<()> {
        let tables = &mut self.tables;
        let names = |forms: &[Form]| {
            forms.iter().map(|form| form.atom().map(str::to_owned)).collect::<Parsed<Vec<_>>>()
        };
        match form.call()? {
            (kind @ ("simplify" | "expand" | "legalize" | "rule"), parts) => {
                let rule = Rule::parse(form, parts, matches!(kind, "simplify" | "expand"), tables)?;
                match kind {
                    "simplify" => tables.simplify.add(rule),
                    "expand" => tables.expand.add(rule),
                    "legalize" => tables.legalize.add(rule),
                    _ => tables.combine.add(rule),
                }
            }
            ("meaning", parts) => {
                let meaning = Rule::parse_meaning(form, parts, tables)?;
                tables.meanings.add(meaning);
            }
            ("denormals", [mode, widths @ ..]) => {
                let (text, known) = (mode.atom()?, tables.modes.iter().map(String::as_str));
                let index = known.clone().position(|name| name == text);
                let index = index.ok_or_else(|| mode.unknown("mode", text, known))?;
                for width in widths {
                    tables.denormal_modes.push((width.number()?, index as u8));
                }
            }
            (kind @ ("tile" | "copy"), parts) => {
                let tile = Tile::parse(form, parts, kind == "copy", tables)?;
                if kind == "copy" {
                    let source = tile
                        .source(tables)
                        .ok_or_else(|| form.place.mistake("a copy must read its value from one location"))?;
                    let (number, width) =
                        (tables.tiles.len() as u32, tile.pattern.required_width(0, &|_| None));
                    tables.copies.push(CopyTile { number, source, destination: tile.location, width });
                }
                self.add_tile(tile);
            }
            ("instruction", [name, clauses @ ..]) => {
                let (instruction, tiles) = Instruction::parse(form, name.atom()?, clauses, tables)?;
                let id = InstructionId::new(tables.instructions.len());
                let is_new = tables.instruction_names.insert(instruction.name.clone(), id).is_none();
                tables.instructions.push(instruction.into());
                self.claim("instruction", name, is_new)?;
                tiles.into_iter().for_each(|tile| self.add_tile(tile));
            }
            ("operator", [name, operands, result, clauses @ ..]) => {
                self.declare_operator(name, operands, result, clauses)?
            }
            ("operand", [name, forms @ ..]) if !forms.is_empty() => {
                let forms =
                    forms.iter().map(|form| OperandForm::parse(form, tables)).collect::<Parsed<_>>()?;
                let is_new = tables.add_operand_kind(name.atom()?, forms);
                self.claim("operand", name, is_new)?;
            }
            ("immediate", [name, constant, clauses @ ..]) => {
                let holder = Holder::Immediate(tables.immediates.len() as u8);
                tables.immediates.push(Immediate::parse(name.atom()?, constant, clauses, tables)?);
                once(name, tables.add_operand_kind(name.atom()?, vec![OperandForm::plain(vec![holder])]))?;
            }
            ("location", [name, clauses @ ..]) => {
                let holder = Holder::Location(LocationId(tables.locations.len() as u8));
                tables.add_location(Location::parse(name.atom()?, clauses, tables)?);
                once(name, tables.add_operand_kind(name.atom()?, vec![OperandForm::plain(vec![holder])]))?;
            }
            ("direct", [source, clauses @ ..]) => tables.declare_direct(form, source, clauses)?,
            ("table", [key, items @ ..]) => tables.declare_table(key, items)?,
            ("register", [name, text]) => {
                tables.registers.push((name.atom()?.to_owned(), super::operand::machine_operand(text)?))
            }
            ("resources", list) => tables.resources.extend(names(list)?),
            ("modes", list) => tables.modes.extend(names(list)?),
            ("foldable", list) => {
                for shape in list {
                    let mut terms = Terms::new(tables);
                    let root = terms.read_pattern(shape)?;
                    let pattern = terms.pattern(root, &Clauses::new(&[], &[])?)?;
                    tables.foldable_index.add(tables.foldable.len(), &pattern);
                    tables.foldable.push(pattern);
                }
            }
            ("address-space", [number, bits, clauses @ ..]) => {
                let clauses = Clauses::new(clauses, &["read-only", "per-lane"])?;
                let (read_only, per_lane) = (clauses.has("read-only"), clauses.has("per-lane"));
                let space = AddressSpace {
                    number: number.number()?,
                    pointer_bits: bits.number()?,
                    read_only,
                    per_lane,
                };
                tables.layout.address_spaces.push(space);
            }
            ("layout", clauses) => {
                let clauses = Clauses::new(clauses, &["word", "widest-phi", "lanes"])?;
                let size = |name| {
                    clauses
                        .number(name)?
                        .filter(|&size| size > 0)
                        .ok_or_else(|| form.expected(&format!("a positive `{name}`")))
                };
                let layout = &mut tables.layout;
                (layout.word, layout.widest_phi, layout.lanes) =
                    (size("word")?, size("widest-phi")?, size("lanes")?);
            }
            ("processor", list @ [name, ..]) => {
                self.expander.known_features.extend(names(list)?);
                if name.atom()? == tables.processor {
                    self.expander.features.extend(names(list)?);
                }
            }
            ("feature", [name, condition]) => {
                self.expander.known_features.push(name.atom()?.to_owned());
                if self.expander.test(condition)? {
                    self.expander.features.push(name.atom()?.to_owned());
                }
            }
            ("variants", list) => {
                self.expander.known_features.extend(names(list)?);
                tables.variants.extend(names(list)?);
            }
            (word @ ("cost" | "extra-cost"), [names, cost]) => {
                // A built-in file prices the instructions of all its processors at once.
                let is_users = SourceFile::builtin(&self.sources[form.place.file as usize].name).is_none();
                tables.set_cost(word, names, cost, is_users)?
            }
            ("loop-weight", [weight]) => tables.set_loop_weight(weight)?,
            ("include", paths) => paths.iter().try_for_each(|path| self.include(path))?,
            (word, _) if DECLARATIONS.contains(&word) => {
                return Err(form.place.mistake(format!("`{word}` is missing some of its parts")));
            }
            (word, _) => return Err(form.unknown("declaration", word, DECLARATIONS.iter().copied())),
        }
        self.check_limits(form)
    }

    fn check_limits(&self, form: &Form) -> Parsed<()> {
        let tables = &self.tables;
        let counts = [
            ("locations", tables.locations.len(), MAX_LOCATIONS),
            ("immediates", tables.immediates.len(), MAX_IMMEDIATES),
            ("modes", tables.modes.len(), MAX_MODES),
            ("resources", tables.resources.len(), Resources::default().len()),
            ("registers", tables.registers.len(), u8::MAX.into()),
            ("operand forms", tables.forms.len(), i16::MAX as usize),
            ("operators", tables.operators.count(), i16::MAX as usize),
        ];
        match counts.into_iter().find(|(_, count, most)| count > most) {
            Some((what, _, most)) => {
                Err(form.place.mistake(format!("a target may have at most {most} {what}")))
            }
            None => Ok(()),
        }
    }

    /// A user's file may take over a built-in name, so that it still loads when a later release adds that name.
    fn claim(&mut self, kind: &'static str, name: &Form, is_new: bool) -> Parsed<()> {
        match self.expander.first_user_file {
            Some(_) => once(name, self.users_names.insert((kind, name.atom()?.to_owned()))),
            None => once(name, is_new),
        }
    }

    fn add_tile(&mut self, tile: Tile) {
        self.tables.tile_index.add(self.tables.tiles.len(), &tile.pattern);
        self.tables.tiles.push(tile.into());
    }

    fn include(&mut self, path: &Form) -> Parsed<()> {
        let name = path.atom()?;
        once(path, self.sources.iter().all(|source| source.name != name))?;
        self.read(SourceFile::builtin(name).ok_or_else(|| path.expected("the path of a built-in file"))?)
    }

    fn declare_operator(
        &mut self,
        name: &Form,
        operands: &Form,
        result: &Form,
        clauses: &[Form],
    ) -> Parsed<()> {
        let sort = |form: &Form| match form.atom()?.as_bytes() {
            &[letter @ b'a'..=b'z'] => Ok(Sort::Letter(letter)),
            _ => form.number().map(Sort::Fixed),
        };
        let allowed = [
            "commutative",
            "quiet",
            "uniform",
            "divergent",
            "anchored",
            "wave",
            "bitwise",
            "intrinsic",
            "floats",
        ];
        let clauses = Clauses::new(clauses, &allowed)?;
        let traits = allowed.iter().filter(|name| clauses.has(name)).filter_map(|name| Traits::named(name));
        let operator = Operator {
            name: name.atom()?.to_owned(),
            operands: operands.list()?.iter().map(sort).collect::<Parsed<_>>()?,
            result: sort(result)?,
            traits: traits.fold(Traits::default(), Traits::with),
        };
        let fewest = if operator.traits.has(Traits::COMMUTATIVE) { 2 } else { 1 };
        if !(fewest..=MAX_ARITY).contains(&operator.operands.len()) {
            return Err(operands.expected(&format!("{fewest} to {MAX_ARITY} operands")));
        }
        once(name, self.tables.operators.named(&operator.name).is_none())?;
        let intrinsics = clauses.items("intrinsic").map(Form::atom).collect::<Parsed<Vec<_>>>()?;
        let op = self.tables.operators.add(operator, &intrinsics);
        self.tables
            .float_results
            .extend(clauses.number("floats")?.filter(|&count| count > 0).map(|count| (op, count)));
        Ok(())
    }
}

fn once(name: &Form, is_new: bool) -> Parsed<()> {
    if is_new { Ok(()) } else { Err(name.place.mistake(format!("`{name}` is declared twice"))) }
}
