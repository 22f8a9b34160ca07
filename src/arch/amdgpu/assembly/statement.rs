//! One instruction as it is written: `MNEMONIC OPERAND, ... MODIFIER ...`.

use crate::machine::text::find_outside;

/// The modifiers that have no value. Any other bare word is a symbol or a register.
const FLAGS: [&str; 18] = [
    "clamp",
    "offen",
    "idxen",
    "lds",
    "gds",
    "tfe",
    "high",
    "row_mirror",
    "row_half_mirror",
    "glc",
    "slc",
    "dlc",
    "sc0",
    "sc1",
    "nt",
    "scc",
    "nv",
    "swz",
];

#[derive(Debug)]
pub struct Statement<'a> {
    pub mnemonic: String,
    pub operands: Vec<Operand<'a>>,
    /// Each name, and what follows its colon.
    modifiers: Vec<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub text: &'a str,
    pub value: Value<'a>,
    pub is_negated: bool,
    pub is_absolute: bool,
    /// SDWA's `sext`.
    pub is_sign_extended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Register(Register),
    Float(f64),
    /// An expression, or a name such as `vcc`, `off` or `vmcnt(0)`.
    Text(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub bank: Bank,
    pub first: u32,
    pub count: u32,
    /// For `.l` and `.h`: the bits to skip.
    pub half: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Scalar,
    Trap,
    Vector,
    Accumulator,
}

impl Register {
    fn parse(text: &str) -> Option<Self> {
        let banks = [
            ("ttmp", Bank::Trap),
            ("acc", Bank::Accumulator),
            ("s", Bank::Scalar),
            ("v", Bank::Vector),
            ("a", Bank::Accumulator),
        ];
        let (rest, bank) =
            banks.into_iter().find_map(|(prefix, bank)| Some((text.strip_prefix(prefix)?, bank)))?;
        let halves = [(".l", 0), (".h", 16)].into_iter();
        let half =
            halves.filter_map(|(suffix, skipped)| Some((rest.strip_suffix(suffix)?, Some(skipped)))).next();
        let (rest, half) = half.unwrap_or((rest, None));
        let range = rest.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(rest);
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let [first, last] = [first, last].map(|number| number.trim().parse::<u16>().ok().map(u32::from));
        Some(Self { bank, first: first?, count: last?.checked_sub(first?)? + 1, half })
    }
}

impl<'a> Operand<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut rest = text;
        let mut strip = |opening: &str, closing: &str| {
            let inside = rest.strip_prefix(opening).and_then(|rest| rest.strip_suffix(closing));
            inside.map(|inside| rest = inside.trim()).is_some()
        };
        let is_modifier = |rest: &str| {
            let is_named =
                matches!(rest.trim_end_matches("_lo").trim_end_matches("_hi"), "vcc" | "exec" | "m0");
            rest.starts_with(['|']) || rest.starts_with("abs(") || is_named || Register::parse(rest).is_some()
        };
        let is_negated =
            strip("neg(", ")") || text.strip_prefix('-').is_some_and(is_modifier) && strip("-", "");
        let (is_absolute, is_sign_extended) = (strip("|", "|") || strip("abs(", ")"), strip("sext(", ")"));
        let float = || rest.parse().ok().filter(|_| rest.contains('.')).map(Value::Float);
        let value = Register::parse(rest).map(Value::Register).or_else(float).unwrap_or(Value::Text(rest));
        Self { text, value, is_negated, is_absolute, is_sign_extended }
    }

    pub fn is_off(&self) -> bool {
        self.text == "off"
    }
}

impl<'a> Statement<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (mnemonic, mut rest) = super::first_word(text.trim());
        let (mut operands, mut modifiers) = (Vec::new(), Vec::new());
        while !rest.is_empty() {
            // A blank beside an operator is inside an expression.
            let is_joined = |at: usize| {
                let (before, after) = (rest[..at].trim_end(), rest[at..].trim_start());
                before.ends_with(['+', '-', '*', ':'])
                    || after.starts_with(['+', '*'])
                    || after.starts_with("- ")
            };
            let end =
                find_outside(rest, |at, byte| byte == b',' || byte.is_ascii_whitespace() && !is_joined(at));
            let item;
            (item, rest) = rest.split_at(end.unwrap_or(rest.len()));
            rest = rest.trim_start_matches([' ', '\t', ',']);
            match find_outside(item, |_, byte| byte == b':') {
                Some(colon) => modifiers.push((&item[..colon], item[colon + 1..].trim())),
                None if FLAGS.contains(&item) && !operands.is_empty() => modifiers.push((item, "1")),
                None if item.is_empty() || item == "&" => {}
                None => operands.push(Operand::parse(item)),
            }
        }
        Self { mnemonic: mnemonic.to_ascii_lowercase(), operands, modifiers }
    }

    /// Removes the modifier `name`, and returns its value.
    pub fn take(&mut self, name: &str) -> Option<&'a str> {
        let position = self.modifiers.iter().position(|modifier| modifier.0 == name)?;
        Some(self.modifiers.remove(position).1)
    }

    /// The same for a list such as `op_sel:[0,1]`.
    pub fn take_list(&mut self, name: &str) -> Option<Vec<u32>> {
        let items = self.take(name)?.trim_matches(['[', ']']).split(',');
        Some(items.map(|item| item.trim().parse().unwrap_or(0)).collect())
    }

    /// A modifier that nothing has taken.
    pub fn modifier_left(&self) -> Option<&'a str> {
        self.modifiers.first().map(|modifier| modifier.0)
    }
}
