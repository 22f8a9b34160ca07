//! Everything that the files say about one processor.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::direct::DirectTables;
use super::form::{Form, Parsed};
use super::{
    CopyTile, Holder, Immediate, Instruction, InstructionId, Lazy, Location, LocationId, LocationSet, Modes,
    OperandForm, Pattern, PatternIndex, Place, RuleSet, Tile,
};
use crate::machine::OwnedOperand;
use crate::rules::term::{Facts, Op, Operators, Width};

const DEFAULT_LOOP_WEIGHT: u32 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tables {
    /// Its folder under `targets/`.
    pub target: String,
    pub processor: String,
    pub features: Vec<String>,
    /// The features that a function may turn on.
    pub variants: Vec<String>,
    /// The name of each loaded file, by [`Place::file`].
    pub files: Vec<String>,
    /// The files after this many are a user's.
    pub builtin_files: u32,
    pub operators: Operators,
    pub modes: Vec<String>,
    pub layout: Layout,
    /// A block counts this many times more for each loop around it.
    pub loop_weight: u32,
    /// What the target's own operators compute.
    pub meanings: RuleSet,
    /// The operators whose result is floats with unspecified NaNs, and how many.
    pub float_results: Vec<(Op, Width)>,
    /// For a width of float, the mode without which its denormals are flushed.
    pub denormal_modes: Vec<(Width, u8)>,

    /// Rules whose result is never worse, and replaces the pattern.
    pub simplify: RuleSet,
    /// Rules that replace what no instruction can do.
    pub expand: RuleSet,
    /// Rules that add a form that some bank needs; the first that matches a node applies.
    pub legalize: RuleSet,
    /// Rules that add an alternative, within the budget.
    pub combine: RuleSet,
    /// The definitions that are shown to the other blocks that use them, since those may fold them.
    pub foldable: Vec<Pattern>,
    pub foldable_index: PatternIndex,

    pub resources: Vec<String>,
    pub locations: Vec<Location>,
    pub immediates: Vec<Immediate>,
    /// Physical registers that a tile may name, and their MIR.
    pub registers: Vec<(String, OwnedOperand)>,
    pub forms: Vec<OperandForm>,
    pub instructions: Vec<Lazy<Instruction>>,
    pub tiles: Vec<Lazy<Tile>>,
    pub tile_index: PatternIndex,
    pub(super) copies: Vec<CopyTile>,
    pub direct: DirectTables,

    /// By width: the locations that can hold a divergent value, and a uniform one.
    location_sets: Vec<[LocationSet; 2]>,
    pub(super) operand_kinds: Lazy<FxHashMap<String, Range<u16>>>,
    pub(super) instruction_names: Lazy<FxHashMap<String, InstructionId>>,
    #[serde(skip)]
    by_opcode: OnceLock<FxHashMap<String, Vec<InstructionId>>>,
    #[serde(skip)]
    pub(super) copies_by_width: OnceLock<FxHashMap<Width, Vec<CopyTile>>>,
}

/// The sizes that import needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub address_spaces: Vec<AddressSpace>,
    /// Bits in a register; narrower phis are widened or packed to this.
    pub word: Width,
    /// Wider phis are cut into parts.
    pub widest_phi: Width,
    /// Lanes in a wave, and so bits in a lane mask.
    pub lanes: Width,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AddressSpace {
    pub number: u8,
    pub pointer_bits: Width,
    pub read_only: bool,
    pub per_lane: bool,
}

impl Layout {
    pub fn address_space(&self, number: u8) -> Option<&AddressSpace> {
        self.address_spaces.iter().find(|space| space.number == number)
    }

    pub fn pointer_bits(&self, space: u8) -> Option<Width> {
        self.address_space(space).map(|space| space.pointer_bits)
    }
}

impl std::ops::Index<LocationId> for Tables {
    type Output = Location;

    fn index(&self, location: LocationId) -> &Location {
        &self.locations[usize::from(location.0)]
    }
}

impl Tables {
    pub(super) fn new(target: &str, processor: &str) -> Self {
        let mut tables = Self {
            target: target.to_owned(),
            processor: processor.to_owned(),
            features: Vec::new(),
            variants: Vec::new(),
            files: Vec::new(),
            builtin_files: 0,
            operators: Operators::builtin(),
            modes: Vec::new(),
            layout: Layout::default(),
            loop_weight: DEFAULT_LOOP_WEIGHT,
            meanings: RuleSet::default(),
            float_results: Vec::new(),
            denormal_modes: Vec::new(),
            simplify: RuleSet::default(),
            expand: RuleSet::default(),
            legalize: RuleSet::default(),
            combine: RuleSet::default(),
            foldable: Vec::new(),
            foldable_index: PatternIndex::default(),
            resources: Vec::new(),
            locations: Vec::new(),
            immediates: Vec::new(),
            registers: Vec::new(),
            forms: Vec::new(),
            instructions: Vec::new(),
            tiles: Vec::new(),
            tile_index: PatternIndex::default(),
            copies: Vec::new(),
            direct: DirectTables::default(),
            location_sets: Vec::new(),
            operand_kinds: Lazy::default(),
            instruction_names: Lazy::default(),
            by_opcode: OnceLock::new(),
            copies_by_width: OnceLock::new(),
        };
        let effect = Location {
            name: "effect".into(),
            classes: vec![(0, String::new())],
            local: true,
            ..Location::default()
        };
        tables.add_location(effect);
        for (name, holder) in [
            ("effect", Holder::Location(LocationId::EFFECT)),
            ("symbol", Holder::Symbol),
            ("access", Holder::Access),
        ] {
            tables.add_operand_kind(name, vec![OperandForm::plain(vec![holder])]);
        }
        tables
    }

    pub(super) fn add_location(&mut self, location: Location) {
        let id = LocationId(self.locations.len() as u8);
        for &(width, _) in &location.classes {
            self.location_sets
                .resize(self.location_sets.len().max(usize::from(width) + 1), Default::default());
            let sets = &mut self.location_sets[usize::from(width)];
            sets[usize::from(location.uniform)..].iter_mut().for_each(|set| set.insert(id));
        }
        self.locations.push(location);
    }

    /// Those for which [`Location::can_hold`] is true.
    #[inline]
    pub fn locations_for(&self, facts: &Facts) -> LocationSet {
        let sets = self.location_sets.get(usize::from(facts.width));
        sets.map_or(LocationSet::default(), |sets| sets[usize::from(facts.uniform)])
    }

    /// The copies that may take a value of this width, in the order of their declaration.
    pub fn copies_of(&self, width: Width) -> &[CopyTile] {
        let by_width = self.copies_by_width.get_or_init(|| {
            let taking = |width| {
                self.copies.iter().copied().filter(move |copy| copy.width.is_none_or(|own| own == width))
            };
            let widths =
                self.locations.iter().flat_map(|location| &location.classes).map(|&(width, _)| width);
            widths.map(|width| (width, taking(width).collect())).collect()
        });
        by_width.get(&width).map_or(&[], Vec::as_slice)
    }

    /// Returns whether the name was new.
    pub(super) fn add_operand_kind(&mut self, name: &str, forms: Vec<OperandForm>) -> bool {
        let start = self.forms.len() as u16;
        self.forms.extend(forms);
        self.operand_kinds.insert(name.to_owned(), start..self.forms.len() as u16).is_none()
    }

    /// The kind of constant that `holder` is, if it is one.
    #[inline]
    pub fn immediate(&self, holder: Holder) -> Option<&Immediate> {
        if let Holder::Immediate(kind) = holder { Some(&self.immediates[usize::from(kind)]) } else { None }
    }

    pub fn has_feature(&self, feature: &str) -> bool {
        self.features.iter().any(|present| present == feature)
    }

    /// The variants that are on, and `another`.
    pub fn variants_with<'t>(&'t self, another: &'t str) -> Vec<&'t str> {
        self.variants
            .iter()
            .map(String::as_str)
            .filter(|&name| name == another || self.has_feature(name))
            .collect()
    }

    /// The instructions whose last line has `opcode`, the last declared first.
    pub fn instructions_with_opcode(&self, opcode: &str) -> impl Iterator<Item = &Instruction> + use<'_> {
        let by_opcode = self.by_opcode.get_or_init(|| {
            let mut by_opcode = FxHashMap::<_, Vec<_>>::default();
            for (id, instruction) in self.instructions.iter().enumerate().rev() {
                if let Some(last) = instruction.mir.lines.last().and_then(|line| line.typed()) {
                    by_opcode.entry(last.opcode.to_string()).or_default().push(InstructionId::new(id));
                }
            }
            by_opcode
        });
        by_opcode.get(opcode).into_iter().flatten().map(|&id| &*self.instructions[id])
    }

    pub fn location_ids(&self) -> impl Iterator<Item = LocationId> + use<> {
        (0..self.locations.len() as u8).map(LocationId)
    }

    pub fn location_named(&self, name: &str) -> Option<LocationId> {
        self.location_ids().find(|&location| self[location].name == name)
    }

    /// The set of the declared modes for which `is_on` holds.
    pub fn modes_where(&self, is_on: impl Fn(&str) -> bool) -> Modes {
        Modes::known(self.modes.iter().rev().fold(0, |bits, mode| bits << 1 | u32::from(is_on(mode))))
    }

    /// `file:line`.
    pub fn describe(&self, place: Place) -> String {
        format!("{}:{}", self.files[place.file as usize], place.line)
    }

    pub(super) fn location(&self, name: &Form) -> Parsed<LocationId> {
        let text = name.atom()?;
        self.location_named(text)
            .ok_or_else(|| name.unknown("location", text, self.locations.iter().map(|known| &*known.name)))
    }

    pub(super) fn operand_forms(&self, kind: &Form) -> Parsed<Range<u16>> {
        let text = kind.atom()?;
        let forms = self.operand_kinds.get(text).cloned();
        forms.ok_or_else(|| {
            kind.unknown("kind of operand", text, self.operand_kinds.keys().map(String::as_str))
        })
    }

    /// The location or immediate called `name`.
    pub(super) fn holder(&self, name: &Form) -> Parsed<Holder> {
        match &self.forms[usize::from(self.operand_forms(name)?.start)..] {
            [OperandForm { pattern: None, holders, .. }, ..] if holders.len() == 1 => Ok(holders[0]),
            _ => Err(name.expected("a location or an immediate")),
        }
    }

    pub(super) fn resource(&self, name: &Form) -> Parsed<usize> {
        let text = name.atom()?;
        let index = self.resources.iter().position(|known| known == text);
        index.ok_or_else(|| name.unknown("resource", text, self.resources.iter().map(String::as_str)))
    }

    pub(super) fn instruction(&self, form: &Form, name: &str) -> Parsed<InstructionId> {
        let id = self.instruction_names.get(name).copied();
        id.ok_or_else(|| {
            form.unknown("instruction", name, self.instructions.iter().map(|known| &*known.name))
        })
    }
}
