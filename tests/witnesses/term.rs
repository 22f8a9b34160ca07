//! Turns a term into a function of generic MIR that returns it. `README.md` has the notation.

use std::collections::HashMap;

const HLX_LANES: u32 = 1024;
const INTEGER_TESTS: [&str; 6] = ["eq", "ne", "ult", "ule", "slt", "sle"];
const FLOAT_TESTS: [&str; 10] =
    ["foeq", "fone", "folt", "fole", "ford", "funo", "fueq", "fune", "fult", "fule"];

#[derive(Clone, Debug)]
pub enum Term {
    Atom(String),
    List(Vec<Term>),
}

/// The terms of one line. Text in square brackets is one atom.
pub fn parse(line: &str) -> Vec<Term> {
    fn until_close(words: &mut impl Iterator<Item = String>) -> Vec<Term> {
        let mut terms = Vec::new();
        while let Some(word) = words.next().filter(|word| word != ")") {
            terms.push(if word == "(" { Term::List(until_close(words)) } else { Term::Atom(word) });
        }
        terms
    }
    assert_eq!(line.matches('(').count(), line.matches(')').count(), "{line}");
    let mut words = line.split(['[', ']']).enumerate().flat_map(|(index, text)| match index % 2 {
        0 => text.replace('(', " ( ").replace(')', " ) ").split_whitespace().map(str::to_owned).collect(),
        _ => vec![format!("[{text}")],
    });
    until_close(&mut words)
}

/// What one lane has.
#[derive(Clone, Copy)]
struct Type {
    elements: u32,
    bits: u32,
    space: Option<u32>,
}

impl Type {
    fn integer(bits: u32) -> Self {
        Self { elements: 1, bits, space: None }
    }

    fn width(self) -> u32 {
        self.elements * self.bits
    }
}

#[derive(Clone)]
struct Value {
    register: String,
    ty: Type,
    varies: bool,
}

pub struct Function<'a> {
    is_hlx: bool,
    abbreviations: &'a HashMap<String, Term>,
    arguments: HashMap<String, Value>,
    /// The next scalar and the next vector register.
    free: [u32; 2],
    live_ins: Vec<String>,
    lines: Vec<String>,
}

impl<'a> Function<'a> {
    pub fn body(term: &Term, is_hlx: bool, abbreviations: &'a HashMap<String, Term>) -> String {
        let (arguments, live_ins, lines) = Default::default();
        let free = [if is_hlx { 0 } else { 16 }, 0];
        let mut function = Self { is_hlx, abbreviations, arguments, free, live_ins, lines };
        let result = function.value(term);
        function.give_back(result);
        format!(
            "  bb.0:\n    liveins: {}\n    {}\n",
            function.live_ins.join(", "),
            function.lines.join("\n    ")
        )
    }

    fn give_back(&mut self, mut result: Value) {
        let (width, exit) = (result.ty.width(), if self.is_hlx { "PS_jmpret $r31," } else { "SI_RETURN" });
        if width == 0 {
            return self.lines.push(exit.trim_end_matches(',').into());
        }
        let whole = width.next_multiple_of(if self.is_hlx && result.varies { 16 } else { 32 });
        if whole > width && result.ty.elements == 1 {
            let extend = if width == 1 { "G_ZEXT" } else { "G_ANYEXT" };
            result =
                self.define(Type::integer(whole), result.varies, &format!("{extend} {}", result.register));
        }
        if self.is_hlx {
            self.free = [0, 0];
            let register = self.registers(result.varies, whole);
            self.lines.push(format!("{register} = COPY {}", result.register));
            result.register = register;
        }
        self.lines.push(format!("{exit} implicit {}", result.register));
    }

    fn ty(&self, text: &str) -> Type {
        let number = |text: &str| text.parse().unwrap_or_else(|_| panic!("`{text}` is not a type"));
        match (text.strip_prefix('p').map(number), text.split_once('x')) {
            (space @ Some(0 | 1 | 4), _) if !self.is_hlx => Type { space, ..Type::integer(64) },
            (space @ Some(8), _) => Type { space, ..Type::integer(128) },
            (space @ Some(_), _) => Type { space, ..Type::integer(32) },
            (_, Some((elements, bits))) => Type { elements: number(elements), ..Type::integer(number(bits)) },
            _ => Type::integer(if text.is_empty() { 32 } else { number(text) }),
        }
    }

    fn spelt(&self, ty: Type, varies: bool) -> String {
        let element = ty.space.map_or(format!("s{}", ty.bits), |space| format!("p{space}"));
        match ty.elements * if self.is_hlx && varies { HLX_LANES } else { 1 } {
            1 => element,
            count => format!("<{count} x {element}>"),
        }
    }

    fn define(&mut self, ty: Type, varies: bool, text: &str) -> Value {
        let register = format!("%{}", self.lines.len());
        self.lines.push(format!("{register}:_({}) = {text}", self.spelt(ty, varies)));
        Value { register, ty, varies }
    }

    fn registers(&mut self, varies: bool, width: u32) -> String {
        let count = width / if self.is_hlx && varies { 16 } else { 32 };
        let first = self.free[usize::from(varies)].next_multiple_of(count.next_power_of_two().min(4));
        self.free[usize::from(varies)] = first + count;
        match (self.is_hlx, varies, count) {
            (true, true, 1) => format!("$l{first}"),
            (true, true, _) => format!("$ll{}", first / 2),
            (true, false, 1) => format!("$r{first}"),
            (true, false, _) => format!("$d{}", first / 2),
            _ => {
                let names =
                    (first..first + count).map(|n| format!("{}gpr{n}", if varies { 'v' } else { 's' }));
                format!("${}", names.collect::<Vec<_>>().join("_"))
            }
        }
    }

    fn argument(&mut self, name: &str) -> Value {
        if let Some(known) = self.arguments.get(name) {
            return known.clone();
        }
        let (ty, varies) = (self.ty(&name[1..]), !name.starts_with(['s', 't', 'u']));
        let whole = ty.width().next_multiple_of(if self.is_hlx && varies { 16 } else { 32 });
        let (register, is_whole) = (self.registers(varies, whole), whole == ty.width());
        let mut value = self.define(
            if is_whole { ty } else { Type::integer(whole) },
            varies,
            &format!("COPY {register}"),
        );
        if !is_whole {
            value = self.define(ty, varies, &format!("G_TRUNC {}", value.register));
        }
        self.live_ins.push(register);
        self.arguments.insert(name.to_owned(), value.clone());
        value
    }

    fn constant(&mut self, text: &str, usual: Type) -> Value {
        let (number, ty) = text.split_once(':').map_or((text, usual), |(number, ty)| (number, self.ty(ty)));
        let text = match number.strip_prefix("0x") {
            Some(hex) => format!("G_CONSTANT i{} {}", ty.bits, u128::from_str_radix(hex, 16).unwrap()),
            None if number.contains('.') => {
                let name = ["half", "float", "double"][ty.bits as usize / 32];
                format!("G_FCONSTANT {name} {number}")
            }
            None => format!("G_CONSTANT i{} {number}", ty.bits),
        };
        let element = self.define(Type::integer(ty.bits), false, &text);
        match ty.elements as usize {
            1 => element,
            _ if self.is_hlx => element,
            count => self.define(
                ty,
                false,
                &format!("G_BUILD_VECTOR {}", vec![element.register; count].join(", ")),
            ),
        }
    }

    fn value(&mut self, term: &Term) -> Value {
        match term {
            Term::Atom(name) => match self.abbreviations.get(name) {
                Some(term) => self.value(term),
                None if is_literal(term) => self.constant(name, Type::integer(32)),
                None => self.argument(name),
            },
            Term::List(terms) => match &terms[..] {
                [Term::Atom(head), x] if head == "not" => {
                    self.apply("xor", &[x.clone(), Term::Atom("-1".into())])
                }
                [Term::Atom(head), x] if head == "drop" => Value { ty: Type::integer(0), ..self.value(x) },
                [Term::Atom(head), operands @ ..] => self.apply(head, operands),
                _ => panic!("{term:?} has no operator"),
            },
        }
    }

    fn apply(&mut self, head: &str, operands: &[Term]) -> Value {
        let (head, stated) =
            head.split_once(':').map_or((head, None), |(head, ty)| (head, Some(self.ty(ty))));
        let (head, result) =
            head.split_once('/').map_or((head, None), |(head, n)| (head, n.parse::<usize>().ok()));
        let (name, flags) = head.split_once('+').unwrap_or((head, ""));
        let values: Vec<_> =
            operands.iter().map(|term| (!is_literal(term)).then(|| self.value(term))).collect();
        let data = || values.iter().skip(usize::from(name == "select")).flatten();
        let usual = data().next().map(|value| value.ty).or(stated).unwrap_or(Type::integer(32));
        let is_test = INTEGER_TESTS.contains(&name) || FLOAT_TESTS.contains(&name);
        let ty = stated.unwrap_or(if is_test {
            Type { elements: usual.elements, ..Type::integer(1) }
        } else {
            usual
        });
        let varies = values.iter().flatten().any(|value| value.varies) || name == "splat_vector";

        let (mut texts, mut access) = (Vec::new(), String::new());
        let opcode = match name {
            _ if INTEGER_TESTS.contains(&name) => format!("G_ICMP intpred({name}),"),
            _ if is_test => format!("G_FCMP floatpred({}),", &name[1..]),
            _ if name.contains('.') => format!("G_INTRINSIC intrinsic(@llvm.{name}),"),
            _ if name.starts_with("S_") => name.to_owned(),
            _ => format!("G_{}", name.to_uppercase()),
        };
        for (position, (term, value)) in operands.iter().zip(&values).enumerate() {
            let mut value = match (term, value) {
                (_, Some(value)) => value.clone(),
                (Term::Atom(text), _) if text.starts_with('[') => {
                    access = format!(" :: ({})", &text[1..]);
                    continue;
                }
                (Term::Atom(text), _) if text.starts_with('#') => {
                    texts.push(text[1..].to_owned());
                    continue;
                }
                (Term::Atom(text), _) => self.constant(text, usual),
                (Term::List(_), _) => unreachable!("a list has a value"),
            };
            let stays_scalar =
                name == "splat_vector" || name == "select" && position == 0 || value.ty.space.is_some();
            if self.is_hlx && varies && !value.varies && !stays_scalar {
                let ty = Type { elements: usual.elements, ..value.ty };
                value = self.define(ty, true, &format!("G_SPLAT_VECTOR {}", value.register));
            }
            texts.push(value.register);
        }
        let flags: String =
            flags.split('+').filter(|flag| !flag.is_empty()).flat_map(|flag| [flag, " "]).collect();
        let text = format!("{flags}{opcode} {}{access}", texts.join(", "));
        match result {
            None if name == "store" => {
                self.lines.push(text);
                Value { register: String::new(), ty: Type::integer(0), varies }
            }
            None => self.define(ty, varies, &text),
            Some(result) => {
                let widest = data().map(|value| value.ty).max_by_key(|ty| ty.width()).unwrap_or(usual);
                let types = [widest, stated.unwrap_or(Type::integer(1))];
                let registers = ["first", "second"].map(|which| format!("%{which}{}", self.lines.len()));
                let [first, second] =
                    [0, 1].map(|n| format!("{}:_({})", registers[n], self.spelt(types[n], varies)));
                self.lines.push(format!("{first}, {second} = {text}"));
                Value { register: registers[result].clone(), ty: types[result], varies }
            }
        }
    }
}

fn is_literal(term: &Term) -> bool {
    matches!(term, Term::Atom(text) if !text.starts_with(char::is_alphabetic))
}
