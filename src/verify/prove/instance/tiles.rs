//! Tiles and copies: each argument goes into a register by its location's encoding, the instruction's
//! meaning acts on the registers, and the result must be the pattern's value in the tile's location.

use super::operators::ILL_TYPED;
use super::terms::Scope;
use super::{Built, LaneBits, ProblemBuilder, Stop, WaveValue};
use crate::registry;
use crate::rules::lang::{Argument, Encoding, Holder, Instruction, LocationId, Tile, WidthTest};
use crate::rules::term::Width;
use crate::verify::prove::obligation::Role;

/// How a register, or an immediate, stands for a value.
#[derive(Clone, Copy, PartialEq)]
struct Representation {
    encoding: Encoding,
    uniform: bool,
}

const NUMBER: Representation = Representation { encoding: Encoding::LowBits, uniform: true };

impl<'c> ProblemBuilder<'c> {
    pub(super) fn compare_tile(&mut self, tile: &Tile, scope: &Scope<'c>) -> Built<()> {
        let left = &scope.terms[0];
        self.assume_held(left, Holder::Location(tile.location))?;
        let (result, representation) = match tile.instruction {
            Some(instruction) => self.result(tile, &self.tables.instructions[instruction], scope)?,
            None => self.argument(&tile.arguments[0], scope)?,
        };
        let right = match tile.location {
            LocationId::EFFECT if result.width == 0 => result,
            LocationId::EFFECT => self.apply(crate::rules::term::Op::KEEP, 0, &[result])?,
            location => self.reread(
                &result,
                representation,
                self.representation(Holder::Location(location)),
                left.width,
            )?,
        };
        self.require_refinement(left, &right);
        Ok(())
    }

    fn representation(&self, holder: Holder) -> Representation {
        let Holder::Location(location) = holder else { return NUMBER };
        Representation { encoding: self.tables[location].encoding, uniform: self.tables[location].uniform }
    }

    fn can_hold(&self, holder: Holder, width: Width) -> bool {
        !matches!(holder, Holder::Location(location) if !self.tables[location].can_hold(width, true))
    }

    /// The tiler puts a value only where it fits.
    fn assume_held(&mut self, value: &WaveValue<'c>, holder: Holder) -> Built<()> {
        let is_uniform = if self.representation(holder).uniform {
            self.is_uniform(value)
        } else {
            self.circuit.truth(true)
        };
        self.assume(vec![is_uniform & self.circuit.truth(self.can_hold(holder, value.width))])
    }

    /// An argument's value, in one of the representations that it may have. A form with a modifier adds none:
    /// it supplies the value by definition.
    fn argument(&mut self, argument: &Argument, scope: &Scope<'c>) -> Built<(WaveValue<'c>, Representation)> {
        let active_mask = registry::for_tables(self.tables).operators.active_mask;
        let (step, forms) = match argument {
            Argument::Value(step, forms) => (step, forms),
            Argument::Register(register)
                if Some(&*self.tables.registers[usize::from(*register)].0) == active_mask =>
            {
                self.need_wave()?;
                return Ok((self.in_every_lane(self.active_mask()), NUMBER));
            }
            Argument::Register(_) => {
                return Err(Stop::Unsupported("it reads a register whose content is not known"));
            }
        };
        let value = self.step(step, &[], scope)?;
        let mut holders = self.holders(forms);
        holders.retain(|&holder| self.can_hold(holder, value.width));
        // With one lane, only the encoding matters; a divergent representation covers the uniform ones.
        holders.sort_by_key(|&holder| {
            (self.representation(holder).encoding as u8, self.representation(holder).uniform)
        });
        holders.dedup_by_key(|holder| self.representation(*holder).encoding);
        let holder = self.choices.pick(&holders)?;
        self.assume_held(&value, holder)?;
        Ok((value, self.representation(holder)))
    }

    fn holders(&self, forms: &std::ops::Range<u16>) -> Vec<Holder> {
        forms.clone().flat_map(|form| &self.tables.forms[usize::from(form)].holders).copied().collect()
    }

    fn result(
        &mut self,
        tile: &Tile,
        instruction: &Instruction,
        scope: &Scope<'c>,
    ) -> Built<(WaveValue<'c>, Representation)> {
        let output = &instruction.results[usize::from(tile.result)];
        let meaning = output.meaning.as_ref().ok_or(Stop::Unsupported("its instruction has no meaning"))?;
        let mut terms: Vec<Option<WaveValue<'c>>> = vec![None; meaning.pattern.terms.len()];
        for ((argument, operand), term) in
            tile.arguments.iter().zip(&instruction.operands).zip(&meaning.operand_terms)
        {
            let (value, representation) = self.argument(argument, scope)?;
            let seats: Vec<_> =
                self.holders(&operand.forms).into_iter().map(|holder| self.representation(holder)).collect();
            let read_as = seats
                .iter()
                .find(|&&own| own == representation)
                .or(seats.iter().min_by_key(|own| own.uniform));
            let read = self.reread(
                &value,
                representation,
                *read_as.unwrap_or(&representation),
                operand.width.unwrap_or(value.width),
            )?;
            if let Some(term) = term {
                terms[usize::from(*term)] =
                    Some(WaveValue { is_constant: value.is_constant, access: value.access, ..read });
            }
        }
        let mut own = Scope { terms: Vec::new(), knows_all: true };
        for (term, given) in meaning.pattern.terms.iter().zip(terms) {
            let width = match term.width {
                WidthTest::Is(width) => width,
                WidthTest::Like(earlier) => own.terms[usize::from(earlier)].width,
                WidthTest::Any => given.as_ref().map_or(scope.terms[0].width, |given| given.width),
            };
            if given.as_ref().is_some_and(|given| given.width != width) {
                return Err(Stop::Meaningless(ILL_TYPED));
            }
            own.terms.push(given.unwrap_or(WaveValue::new(width, Vec::new())));
        }
        for condition in self.complete(&meaning.pattern, 0, &mut own)? {
            self.require(condition, ILL_TYPED);
        }
        for guard in &meaning.pattern.guards {
            let holds = self.holds(guard, &own)?;
            self.require(holds, "the instruction's own guard does not hold");
        }
        Ok((own.terms.swap_remove(0), self.representation(Holder::Location(output.location))))
    }

    /// Writes `value` to a register in the representation `from`, and reads `width` bits back in `to`.
    fn reread(
        &mut self,
        value: &WaveValue<'c>,
        from: Representation,
        to: Representation,
        width: Width,
    ) -> Built<WaveValue<'c>> {
        let is_mask = |representation: Representation| representation.encoding.is_lane_mask();
        if from == to && width == value.width && !from.uniform || width == 0 {
            return Ok(value.clone());
        }
        if is_mask(from) || is_mask(to) || to.uniform && !from.uniform {
            self.need_wave()?;
        }
        let layout = &self.tables.layout;
        let mut register: Vec<_> = match from.encoding {
            Encoding::LowBits => value.lanes.iter().map(|lane| lane.bits).collect(),
            Encoding::ZeroExtended => {
                value.lanes.iter().map(|lane| lane.bits.resize(layout.word.max(value.width))).collect()
            }
            Encoding::SignExtended => {
                value.lanes.iter().map(|lane| lane.bits.sext(layout.word.max(value.width))).collect()
            }
            Encoding::SignBit => {
                let below = |lane: &LaneBits<'c>| {
                    self.attached(lane.bits, "below the sign", layout.word - 1, Role::Garbage)
                        .concat(lane.bits)
                };
                value.lanes.iter().map(below).collect()
            }
            Encoding::LaneBit => vec![self.loose_ballot(value).bits; self.active.len()],
            Encoding::ActiveLaneBit => vec![self.ballot(value); self.active.len()],
        };
        if from.uniform || to.uniform || is_mask(to) {
            register = vec![self.first_active(&register); register.len()];
        }
        let read_bits = match to.encoding {
            Encoding::LowBits => width,
            Encoding::ZeroExtended | Encoding::SignExtended | Encoding::SignBit => layout.word.max(width),
            Encoding::LaneBit | Encoding::ActiveLaneBit => layout.lanes,
        };
        for bits in &mut register {
            *bits = match read_bits.checked_sub(bits.width) {
                Some(more @ 1..) => {
                    bits.concat(self.attached(*bits, "rest of register", more, Role::Garbage))
                }
                _ => bits.resize(read_bits),
            };
        }
        match to.encoding {
            Encoding::ZeroExtended => {
                let is_clean = register.iter().map(|&bits| bits.resize(width).resize(read_bits).equals(bits));
                self.require(is_clean.collect(), "the register's high bits are not 0");
            }
            Encoding::ActiveLaneBit => {
                self.require(
                    vec![(register[0] & !self.active_mask()).is(0)],
                    "an inactive lane's bit is set",
                );
            }
            Encoding::SignExtended => {
                let is_clean = register.iter().map(|&bits| bits.resize(width).sext(read_bits).equals(bits));
                self.require(is_clean.collect(), "the register's high bits are not copies of the sign");
            }
            Encoding::SignBit => register.iter_mut().for_each(|bits| *bits = bits.sign()),
            Encoding::LowBits | Encoding::LaneBit => {}
        }
        let lanes = register.iter().zip(&value.lanes).zip(0..).map(|((bits, old), lane)| {
            let own = if is_mask(to) { bits.extract(lane, 1) } else { *bits };
            LaneBits { defined: old.defined, ..LaneBits::exact(own.resize(width)) }
        });
        Ok(WaveValue::new(width, lanes.collect()))
    }
}
