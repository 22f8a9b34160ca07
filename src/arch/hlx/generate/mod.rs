//! Random LLVM IR for HLX: lane-wise vector code and scalar code, inside loops and branches, with calls and no poison.

mod scalars;

use crate::verify::generate::Choices;

const HALFWORDS: Type = Type(1024, 16);
const TYPES: [Type; 8] = [
    HALFWORDS,
    HALFWORDS,
    HALFWORDS,
    Type(1024, 32),
    Type(1024, 32),
    Type(2048, 16),
    Type(2048, 8),
    Type(4096, 8),
];
const OPERATORS: [&str; 8] = ["add", "sub", "mul", "and", "or", "xor", "add", "mul"];
const INTRINSICS: [&str; 8] =
    ["smin", "smax", "umin", "umax", "sadd.sat", "ssub.sat", "uadd.sat", "usub.sat"];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const NUMBERS: [i64; 16] = [0, 1, -1, 2, 3, 7, 8, 15, 16, 128, 255, 256, 16384, 32767, -32768, 65535];

/// Elements, and the bits of each.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Type(u32, u32);

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "<{} x i{}>", self.0, self.1)
    }
}

struct Generator<'b> {
    bytes: &'b [u8],
    lines: Vec<String>,
    scope: Vec<(Type, String)>,
    /// The 32-bit scalars in scope.
    scalars: Vec<String>,
    /// The small ones among them, and 0.
    counters: Vec<String>,
    block: String,
}

impl<'b> Choices<'b> for Generator<'b> {
    fn bytes(&mut self) -> &mut &'b [u8] {
        &mut self.bytes
    }
}

/// A module of one function, and those that it may call.
pub fn program(bytes: &[u8]) -> String {
    let types = [3, 5, 7, 0, 0, 6].map(|index| TYPES[index]);
    let scope: Vec<_> = (0..).zip(types).map(|(number, ty)| (ty, format!("%a{number}"))).collect();
    let vectors: Vec<_> = scope.iter().map(|(ty, name)| format!("{ty} {name}")).collect();
    let scalars = vec!["%s".to_owned(), "%t".to_owned()];
    let mut generator = Generator {
        bytes,
        lines: Vec::new(),
        scope,
        scalars,
        counters: vec!["0".to_owned()],
        block: "entry".to_owned(),
    };
    let alone = generator.pick(&["", "noalias "]);
    generator.statements(28, 2);
    let last = generator.scalars[generator.scalars.len() - 1].clone();
    generator.lines.push(format!("  store i32 {last}, ptr %p, align 4"));
    let (ty, result) = generator.scope.pop().expect("the arguments stay in scope");
    format!(
        "define {ty} @generated({}, ptr {alone}%p, ptr {alone}%q, i32 %s, i32 %t) {{\nentry:\n{}\n  ret {ty} {result}\n}}\n{}",
        vectors.join(", "),
        generator.lines.join("\n"),
        generator.callees()
    )
}

impl Generator<'_> {
    fn define(&mut self, text: impl std::fmt::Display) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("  {name} = {text}"));
        name
    }

    fn start(&mut self, exit: &str, block: &str) -> String {
        self.lines.extend([format!("  br {exit}"), format!("{block}:")]);
        std::mem::replace(&mut self.block, block.to_owned())
    }

    fn scalar(&mut self) -> String {
        self.pick(&self.scalars.clone())
    }

    /// Recent values are likelier, so that most of a program is used.
    fn vector(&mut self, ty: Type) -> String {
        let suited: Vec<_> = self.scope.iter().rev().filter(|it| it.0 == ty).map(|it| it.1.clone()).collect();
        let reach = self.pick(&[1, 2, 4, usize::MAX]).min(suited.len());
        self.pick(&suited[..reach])
    }

    fn constant(ty: Type, number: i64) -> String {
        format!("splat (i{} {})", ty.1, number << (64 - ty.1) >> (64 - ty.1))
    }

    fn operand(&mut self, ty: Type) -> String {
        match self.below(6) {
            4 => Self::constant(ty, self.pick(&NUMBERS)),
            5 => {
                let (mut scalar, Type(count, bits)) = (self.scalar(), ty);
                if bits < 32 {
                    scalar = self.define(format!("trunc i32 {scalar} to i{bits}"));
                }
                let first = self.define(format!("insertelement {ty} poison, i{bits} {scalar}, i64 0"));
                self.define(format!(
                    "shufflevector {ty} {first}, {ty} poison, <{count} x i32> zeroinitializer"
                ))
            }
            _ => self.vector(ty),
        }
    }

    fn condition(&mut self) -> String {
        let (predicate, x, y) = (self.pick(&PREDICATES), self.scalar(), self.scalar());
        let y = self.pick(&[y, "0".to_owned(), "1000".to_owned()]);
        self.define(format!("icmp {predicate} i32 {x}, {y}"))
    }

    fn address(&mut self) -> String {
        let (base, scalar) = (self.pick(&["%p", "%q"]), self.scalar());
        let index = match self.below(6) {
            4 | 5 => self.pick(&self.counters.clone()),
            3 => self.define(format!("and i32 {scalar}, 3")),
            index => index.to_string(),
        };
        self.define(format!("getelementptr {HALFWORDS}, ptr {base}, i32 {index}"))
    }

    fn statements(&mut self, most: usize, nesting: u32) {
        for _ in 0..=self.below(most) {
            match self.below(28) {
                20..=26 => self.scalar_statement(),
                27 => self.call(),
                19 if nesting > 0 => self.repeat(nesting - 1),
                18 if nesting > 0 => self.branch(nesting - 1),
                17 if nesting > 0 => self.repeat(nesting - 1),
                14..=16 => {
                    let ty = self.pick(&[HALFWORDS, HALFWORDS, TYPES[6]]);
                    let (value, address) = (self.vector(ty), self.address());
                    self.lines.push(format!("  store {ty} {value}, ptr {address}, align 2048"));
                }
                _ => {
                    let ty = self.pick(&TYPES);
                    let text = self.expression(ty);
                    let name = self.define(text);
                    self.scope.push((ty, name));
                }
            }
        }
    }

    fn expression(&mut self, ty: Type) -> String {
        let (x, y, Type(count, bits)) = (self.vector(ty), self.operand(ty), ty);
        match self.below(16) {
            4 | 5 => format!("call {ty} @llvm.{}({ty} {x}, {ty} {y})", self.pick(&INTRINSICS)),
            6 | 7 => {
                let amount = match self.below(3) {
                    2 => self.define(format!("and {ty} {y}, splat (i{bits} {})", bits - 1)),
                    _ => Self::constant(ty, self.below(bits as usize) as i64),
                };
                format!("{} {ty} {x}, {amount}", self.pick(&["ashr", "lshr", "shl"]))
            }
            8 => {
                let (predicate, other) = (self.pick(&PREDICATES), self.operand(ty));
                let mask = self.define(format!("icmp {predicate} {ty} {x}, {other}"));
                match self.pick(&["select", "select", "sext", "zext"]) {
                    "select" => format!("select <{count} x i1> {mask}, {ty} {y}, {ty} {}", self.operand(ty)),
                    cast => format!("{cast} <{count} x i1> {mask} to {ty}"),
                }
            }
            9 => format!("select i1 {}, {ty} {x}, {ty} {y}", self.condition()),
            10..=12 if count < 4096 => {
                let from = Type(count, if count * bits == 16384 { bits * 2 } else { bits / 2 });
                let cast = if from.1 > bits { "trunc" } else { self.pick(&["sext", "zext"]) };
                format!("{cast} {from} {} to {ty}", self.vector(from))
            }
            13 | 14 if count * bits == 16384 => format!("load {ty}, ptr {}, align 2048", self.address()),
            15 => match self.pick(&["abs", "ctlz", "udiv", "sdiv", "urem"]) {
                name @ ("abs" | "ctlz") => format!("call {ty} @llvm.{name}({ty} {x}, i1 false)"),
                divide => {
                    format!("{divide} {ty} {x}, {}", Self::constant(ty, self.pick(&[3, 4, 7, 10, 100])))
                }
            },
            _ => format!("{} {ty} {x}, {y}", self.pick(&OPERATORS)),
        }
    }

    fn branch(&mut self, nesting: u32) {
        let (condition, ty, number) = (self.condition(), self.pick(&TYPES), self.lines.len());
        let (skipped, vectors, scalars) = (self.vector(ty), self.scope.len(), self.scalars.len());
        let (then, join) = (format!("then{number}"), format!("join{number}"));
        let before = self.start(&format!("i1 {condition}, label %{then}, label %{join}"), &then);
        let counters = self.counters.len();
        self.statements(6, nesting);
        self.counters.truncate(counters);
        let taken = self.vector(ty);
        let last = self.start(&format!("label %{join}"), &join);
        self.scope.truncate(vectors);
        self.scalars.truncate(scalars);
        let merged = self.define(format!("phi {ty} [ {skipped}, %{before} ], [ {taken}, %{last} ]"));
        self.scope.push((ty, merged));
    }

    fn repeat(&mut self, nesting: u32) {
        let number = self.lines.len();
        let (head, exit) = (format!("loop{number}"), format!("exit{number}"));
        let types: Vec<Type> = (0..self.below(4)).map(|_| self.pick(&TYPES)).collect();
        let first: Vec<String> = types.iter().map(|&ty| self.operand(ty)).collect();
        let (start, step, bound, predicate) = self.loop_test();
        let carried = self.scalar();
        let before = self.start(&format!("label %{head}"), &head);
        let (phis, counter) = (self.lines.len(), self.define(format!("phi i32 [ {start}, %{before} ]")));
        let carried = self.define(format!("phi i32 [ {carried}, %{before} ]"));
        self.scalars.extend([counter.clone(), carried]);
        self.counters.push(counter.clone());
        for (&ty, first) in types.iter().zip(first) {
            let carried = self.define(format!("phi {ty} [ {first}, %{before} ]"));
            self.scope.push((ty, carried));
        }
        self.statements(10, nesting);
        let flags = self.pick(&["nsw ", "nsw ", ""]);
        let mut next = vec![
            self.define(format!("add {flags}i32 {counter}, {step}")),
            self.scalars[self.scalars.len() - 1].clone(),
        ];
        next.extend(types.iter().map(|&ty| self.vector(ty)));
        let tested = if predicate != "ne" && self.below(4) == 0 { &counter } else { &next[0] }.clone();
        let again = self.define(format!("icmp {predicate} i32 {tested}, {bound}"));
        let last = self.start(&format!("i1 {again}, label %{head}, label %{exit}"), &exit);
        for (line, value) in self.lines[phis..].iter_mut().zip(next) {
            line.push_str(&format!(", [ {value}, %{last} ]"));
        }
    }
}
