//! An instruction with its operands: the registers that it touches, its words and its text.

use std::fmt::Write;

use smallvec::SmallVec;

use super::{EXTENDER, Field, File, Instr, Kind, Piece, Symbol, UNEXTENDED_BITS, bits_marked, scatter};

impl Instr<'_> {
    fn operands(&self) -> impl Iterator<Item = (&Field, i32)> {
        self.form.fields.iter().zip(self.values.iter().copied())
    }

    /// The immediate, if it needs an extender word.
    pub fn extended(&self) -> Option<i32> {
        let mut immediates =
            self.operands().filter(|(field, _)| self.form.is_extendable && field.letter == 'i');
        immediates
            .find(|(field, value)| self.symbol.is_some() || !field.holds(*value))
            .map(|(_, value)| value)
    }

    /// Whether each value suits its field.
    pub fn fits(&self) -> bool {
        self.operands()
            .all(|(field, value)| field.holds(value) || self.form.is_extendable && field.letter == 'i')
    }

    /// The registers in `field`: one, or two for a pair.
    pub fn registers(&self, field: usize) -> impl Iterator<Item = (File, u8)> + use<> {
        let (file, count) = match self.form.fields[field].kind {
            Kind::Register { file, is_pair } => (file, 1 + u8::from(is_pair)),
            Kind::Immediate { .. } => (File::Scalar, 0),
        };
        let first = self.values[field] as u8;
        (0..count).map(move |half| (file, first + half))
    }

    /// A load of a block writes no register.
    pub fn writes(&self) -> impl Iterator<Item = (File, u8)> {
        let named =
            self.form.result.filter(|_| !self.form.loads_block()).into_iter().chain(self.form.advanced);
        named.flat_map(|field| self.registers(field)).chain(self.implicit(1))
    }

    fn implicit(&self, side: usize) -> impl Iterator<Item = (File, u8)> {
        self.form.implicit[side].iter().map(|&number| (File::Scalar, number))
    }

    /// The register that it reads as its own packet writes it.
    pub fn new_register(&self) -> Option<(File, u8)> {
        self.registers(self.form.new_field?).next()
    }

    /// A store of a block reads no vector register.
    pub fn reads(&self) -> impl Iterator<Item = (File, u8)> {
        let named = self.form.inputs.iter().flat_map(|&field| self.registers(field));
        named.filter(|(file, _)| *file != File::Vector || !self.form.stores_block()).chain(self.implicit(0))
    }

    /// Its words, without their parse bits. `None` if the encoding is unknown.
    pub fn encode(&self) -> Option<SmallVec<[u32; 2]>> {
        let extended = self.extended().map(|value| value as u32);
        let bits = |(field, value): (&Field, i32)| match (field.kind, extended) {
            (Kind::Register { is_pair, .. }, _) => {
                scatter(value as u32 >> field.dropped_bits(is_pair), field.mask)
            }
            (_, Some(whole)) if field.letter == 'i' => {
                scatter(whole & ((1 << UNEXTENDED_BITS) - 1), field.mask)
            }
            (Kind::Immediate { scale, .. }, _) => scatter((value >> scale) as u32, field.mask),
        };
        let word = self.operands().map(bits).fold(self.form.opcode?.1, |word, bits| word | bits);
        let extender = extended.map(|whole| scatter(whole >> UNEXTENDED_BITS, bits_marked(EXTENDER, &['i'])));
        Some(extender.into_iter().chain([word]).collect())
    }
}

impl std::fmt::Display for Instr<'_> {
    /// A symbol is written as it is; an assembly writer gives each its final spelling as a [`Symbol::Global`].
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for piece in &self.form.syntax {
            let (field, value) = match *piece {
                Piece::Text(ref text) => {
                    f.write_str(text)?;
                    continue;
                }
                Piece::Field(field) => (&self.form.fields[field], self.values[field]),
            };
            match (field.kind, self.symbol.as_ref().filter(|_| field.letter == 'i')) {
                (Kind::Register { file, is_pair: false }, _) => write!(f, "{}{value}", file.letter())?,
                (Kind::Register { file, .. }, _) => write!(f, "{}{}:{value}", file.letter(), value + 1)?,
                (_, Some(Symbol::Label(number))) => write!(f, ".L{number}")?,
                (Kind::Immediate { is_label: true, .. }, Some(Symbol::Global(label))) => {
                    f.write_str(label)?
                }
                (_, Some(Symbol::Global(global))) => write!(f, "##{global}")?,
                (_, None) => {
                    self.extended().filter(|_| field.letter == 'i').map_or(Ok(()), |_| f.write_char('#'))?;
                    write!(f, "#{value}")?;
                }
            }
        }
        Ok(())
    }
}
