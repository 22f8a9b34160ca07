//! Writes claims in the rule language, and terms for people.

use super::formula;
use super::generalize::{Claim, Find};
use super::search::Sequence;
use super::term::{Term, ones};
use super::vocabulary::Word;
use super::windows::{Input, MAX_INPUTS};
use crate::rules::lang::{Expr, Tables};
use crate::rules::term::{Op, Sort, Width, sign_extend};

const INPUT_NAMES: [&str; MAX_INPUTS] = ["x", "y", "z", "u"];
const MAX_COLUMNS: usize = 116;
/// The widths at which a claim that names none is stated.
const GENERAL_WIDTHS: &str = "(= w 16 32 64)";

/// One claim, as it is written.
pub struct Writer<'w> {
    pub tables: &'w Tables,
    pub words: &'w [Word],
    pub find: &'w Find,
    pub claim: &'w Claim,
    /// Whether the main width is left open, as `w`.
    pub is_of_any_width: bool,
}

impl Writer<'_> {
    /// Whether the claim says nothing that ties it to its width.
    pub fn can_be_of_any_width(&self) -> bool {
        let main = self.find.main_width();
        let is_free = |part: &Term| match *part {
            Term::Apply(op, ..) if !op.is_builtin() || op.is_float() || op == Op::EXTRACT => false,
            Term::Constant(bits, width) => {
                sign_extend(bits.into(), width).abs() <= 2 || bits == u64::from(main) - 1
            }
            _ => part.width() == main || part.width() == 1,
        };
        let is_literal = |(formula, width): &(Expr, Width)| {
            formula.number().map(|bits| Term::Constant(bits as u64, *width))
        };
        let sides = [&self.claim.pattern].into_iter().chain(&self.claim.parts);
        self.find.tile.is_none()
            && sides.flat_map(Term::parts).all(is_free)
            && self.claim.formulas.iter().filter_map(is_literal).all(|literal| is_free(&literal))
            && self.claim.inputs.iter().all(|input| *input == input.unknown())
    }

    /// The rule or the tile, with `pattern` for its left side.
    pub fn declaration(&self, name: &str, pattern: &Term) -> String {
        let (kind, replacement) = match self.find.tile {
            Some(word) => ("tile", self.call(&self.words[word])),
            None => ("rule", self.term(&self.claim.parts[0], true)),
        };
        let guard = self.guard();
        let clauses = if guard.is_empty() { String::new() } else { format!("(if {})", guard.join(" ")) };
        let mut text = format!("({kind} {name}");
        for piece in [self.term(pattern, false), format!("=> {replacement}"), clauses]
            .iter()
            .filter(|it| !it.is_empty())
        {
            let column = text.len() - text.rfind('\n').map_or(0, |at| at + 1);
            text += if column + piece.len() < MAX_COLUMNS { " " } else { "\n  " };
            text += piece;
        }
        text + ")"
    }

    fn fixed_width(&self) -> Option<Width> {
        (!self.is_of_any_width).then(|| self.find.main_width())
    }

    fn call(&self, word: &Word) -> String {
        let operand = |(part, operand): (&Term, &super::vocabulary::Operand)| match part {
            Term::Apply(Op::ANYEXT, _, narrow) => {
                format!("(in {} {})", self.tables[operand.locations[0]].name, self.term(&narrow[0], true))
            }
            _ => self.term(part, true),
        };
        let operands = Vec::from_iter(self.claim.parts.iter().zip(&word.operands).map(operand));
        let call = format!("({} {})", word.name, operands.join(" "));
        let results =
            self.tables.instructions.iter().find(|it| it.name == word.name).map(|it| it.results[0].location);
        let is_plain = word.width() == self.claim.pattern.width() && results == Some(word.location);
        if is_plain { call } else { format!("(in {} {call})", self.tables[word.location].name) }
    }

    fn guard(&self) -> Vec<String> {
        let of_input = |(input, name): (&Input, &str)| {
            let Input { width, zeros, sign_bits, .. } = *input;
            let others = !zeros & ones(width);
            let of_zeros = match zeros {
                0 => None,
                _ if others == ones(width - 1) => Some(format!("(non-negative ?{name})")),
                _ if others & (others + 1) == 0 => {
                    Some(format!("(fits-unsigned ?{name} {})", others.count_ones()))
                }
                _ if zeros & (zeros + 1) == 0 => Some(format!("(multiple-of ?{name} {})", zeros + 1)),
                _ => Some(format!("(= (& (zeros ?{name}) {zeros:#x}) {zeros:#x})")),
            };
            of_zeros
                .into_iter()
                .chain((sign_bits > 1).then(|| format!("(fits-signed ?{name} {})", width + 1 - sign_bits)))
        };
        let of_mode = |(index, name): (usize, &String)| match (
            self.claim.modes >> index & 1,
            self.find.window.modes >> index & 1,
        ) {
            (0, _) => None,
            (_, 0) => Some(format!("(not (mode {name}))")),
            _ => Some(format!("(mode {name})")),
        };
        let mut guard = Vec::from_iter(self.is_of_any_width.then(|| GENERAL_WIDTHS.to_owned()));
        guard.extend(self.claim.guard.iter().map(|condition| condition.write(self.fixed_width())));
        guard.extend(self.claim.inputs.iter().zip(INPUT_NAMES).flat_map(of_input));
        guard.extend(self.tables.modes.iter().enumerate().filter_map(of_mode));
        guard
    }

    /// `is_implied` says that its place decides its width.
    fn term(&self, term: &Term, is_implied: bool) -> String {
        let (inputs, variables) = (self.claim.inputs.len(), self.claim.variables.len());
        let width = match is_implied {
            true => String::new(),
            false if self.is_of_any_width && term.width() == self.find.main_width() => ":w".to_owned(),
            false => format!(":{}", term.width()),
        };
        let (op, operands) = match *term {
            Term::Input(index, _) if index < inputs => return format!("?{}{width}", INPUT_NAMES[index]),
            Term::Input(index, _) if index < inputs + variables => {
                return formula::constant_name(index - inputs) + &width;
            }
            Term::Input(index, own) => {
                return match &self.claim.formulas[index - inputs - variables].0 {
                    Expr::Number(bits) => self.term(&Term::Constant(*bits as u64, own), is_implied),
                    formula if is_implied => formula::write(formula, self.fixed_width()),
                    formula => format!("(const{width} {})", formula::write(formula, self.fixed_width())),
                };
            }
            Term::Constant(bits, _)
                if self.is_of_any_width && bits == u64::from(self.find.main_width()) - 1 =>
            {
                return "(- w 1)".to_owned();
            }
            Term::Constant(bits, own) => return number(bits, own) + &width,
            Term::Apply(op, _, ref operands) => (op, operands),
        };
        let operator = &self.tables.operators[op];
        let width = if matches!(operator.result, Sort::Fixed(_)) { "" } else { &width };
        let operand = |(position, (operand, sort)): (usize, (&Term, &Sort))| {
            let is_implied = !matches!(sort, Sort::Letter(_))
                || *sort == operator.result
                || operator.operands[..position].contains(sort);
            self.term(operand, is_implied)
        };
        let texts = Vec::from_iter(operands.iter().zip(&operator.operands).enumerate().map(operand));
        let is_half = 2 * term.width() == operands[0].width();
        match (op, Vec::from_iter(texts.iter().map(String::as_str)).as_slice()) {
            (Op::XOR, [value, "-1"]) => format!("(not{width} {value})"),
            (Op::SUB, ["0", value]) => format!("(neg{width} {value})"),
            (Op::EXTRACT, [_, "0"]) if is_half => format!("(lo{width} {})", self.term(&operands[0], true)),
            (Op::EXTRACT, [_, offset]) if is_half && **offset == term.width().to_string() => {
                format!("(hi{width} {})", self.term(&operands[0], true))
            }
            _ => format!("({}{width} {})", operator.name, texts.join(" ")),
        }
    }
}

fn number(bits: u64, width: Width) -> String {
    match sign_extend(bits.into(), width) {
        small @ -16..=255 => small.to_string(),
        _ => format!("{bits:#x}"),
    }
}

/// A name from the first two operators of `term`, such as `and-of-lshr`.
pub fn name_of(term: &Term, tables: &Tables) -> String {
    let name = |part: &Term| match part {
        Term::Apply(op, ..) => tables.operators[*op].name.rsplit('.').next(),
        _ => None,
    };
    Vec::from_iter(term.parts().filter_map(name).take(2)).join("-of-")
}

/// With C's operators where there are any.
pub fn in_words(term: &Term, tables: &Tables) -> String {
    const INFIX: [(Op, &str); 9] = [
        (Op::ADD, "+"),
        (Op::SUB, "-"),
        (Op::MUL, "*"),
        (Op::AND, "&"),
        (Op::OR, "|"),
        (Op::XOR, "^"),
        (Op::SHL, "<<"),
        (Op::LSHR, ">>"),
        (Op::EQ, "=="),
    ];
    let infix = |term: &Term| {
        INFIX.iter().find(|(op, _)| matches!(term, Term::Apply(own, ..) if own == op)).map(|it| it.1)
    };
    let operand = |operand: &Term| match infix(operand).and(infix(term)) {
        Some(_) => format!("({})", in_words(operand, tables)),
        None => in_words(operand, tables),
    };
    let operands = Vec::from_iter(term.operands().iter().map(operand));
    match (term, infix(term)) {
        (Term::Input(index, _), _) => INPUT_NAMES[*index].to_owned(),
        (Term::Constant(bits, width), _) => number(*bits, *width),
        (_, Some(symbol)) => operands.join(&format!(" {symbol} ")),
        (Term::Apply(op, ..), None) => format!("{}({})", tables.operators[*op].name, operands.join(", ")),
    }
}

pub fn sequence_in_words(sequence: &Sequence, words: &[Word], tables: &Tables) -> String {
    match sequence {
        Sequence::Given(term) => in_words(term, tables),
        Sequence::Call(word, operands) => {
            let operands =
                Vec::from_iter(operands.iter().map(|operand| sequence_in_words(operand, words, tables)));
            format!("{}({})", words[*word].name, operands.join(", "))
        }
    }
}
