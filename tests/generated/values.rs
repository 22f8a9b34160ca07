//! Random expressions on bytes, halves and packed values, with uniform, divergent and constant operands.

use fastrand::Rng;

use crate::function::{Argument, Function, Line, Type};

pub const BOOL: Type = Type::integer(1);
pub const BYTE: Type = Type::integer(8);
pub const SHORT: Type = Type::integer(16);
pub const WORD: Type = Type::integer(32);
pub const HALF: Type = Type::float(16);
pub const FLOAT: Type = Type::float(32);

/// Single words and floats are here for the narrow values that they are made of.
const TYPES: [Type; 16] = [
    BYTE,
    SHORT,
    SHORT,
    HALF,
    HALF,
    BYTE.times(2),
    BYTE.times(4),
    SHORT.times(2),
    SHORT.times(2),
    HALF.times(2),
    HALF.times(2),
    WORD,
    WORD,
    FLOAT,
    FLOAT,
    FLOAT.times(2),
];
const FLAGS: [&str; 7] = ["", "", "", "", "contract ", "contract ", "nnan nsz "];
const FLUSHING: [&str; 2] = [
    "\"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\" ",
    "\"denormal-fp-math\"=\"preserve-sign,preserve-sign\" ",
];

pub struct Generator {
    pub random: Rng,
    pub function: Function,
    /// The values that the current block may read.
    pub scope: Vec<(Type, String)>,
    /// The type of a ballot.
    pub mask: Type,
    /// Out of 4, how many arguments are `inreg`.
    uniform_share: u8,
    flags: &'static str,
    names: u32,
}

impl Generator {
    pub fn new(mut random: Rng, lanes: u32) -> Self {
        let (uniform_share, flags) = ([0, 1, 2, 2, 4][random.usize(..5)], FLAGS[random.usize(..FLAGS.len())]);
        let attributes = FLUSHING.get(random.usize(..10)).copied().unwrap_or("");
        let function = Function { attributes, ..Function::default() };
        Self {
            random,
            function,
            scope: Vec::new(),
            mask: Type::integer(lanes),
            uniform_share,
            flags,
            names: 0,
        }
    }

    /// One expression, which is returned or stored.
    pub fn computation(mut self) -> Function {
        let (mut ty, depth) = (self.pick(&TYPES), self.random.u32(1..=3));
        let mut value = self.operation(ty, depth);
        // Whatever an instruction leaves above a narrow result then shows.
        if ty.width() < 32 && self.random.bool() {
            let (bits, extension) = (Type::integer(ty.width()), self.pick(&["zext", "zext", "sext"]));
            value = self.cast("bitcast", ty, &value, bits);
            (value, ty) = (self.cast(extension, bits, &value, WORD), WORD);
        }
        if self.one_in(8) {
            let place = self.place();
            self.line(format!("store {ty} {value}, {place}"));
        } else {
            self.function.result = Some((ty, value));
        }
        self.function
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    pub fn pick_word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    pub fn one_in(&mut self, odds: u8) -> bool {
        self.random.u8(..odds) == 0
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn line(&mut self, text: String) {
        self.function.lines.push(Line { def: None, text });
    }

    pub fn define_as(&mut self, name: &str, ty: Option<Type>, text: String) {
        self.function.lines.push(Line { def: Some((name.to_owned(), ty)), text });
        self.scope.extend(ty.map(|ty| (ty, name.to_owned())));
    }

    pub fn define(&mut self, ty: Type, text: String) -> String {
        let name = self.name("%v");
        self.define_as(&name, Some(ty), text);
        name
    }

    fn parameter(&mut self, ty: &str) -> String {
        let name = self.name("%a");
        let bank = if self.random.u8(..4) < self.uniform_share { " inreg" } else { "" };
        self.function.arguments.push(Argument { name: name.clone(), ty: format!("{ty}{bank}") });
        name
    }

    pub fn argument(&mut self, ty: Type) -> String {
        let can_extend = ty.count == 1 && !ty.is_float && ty.bits < 32;
        let extension = if can_extend { self.pick(&["", "", "", " zeroext", " signext"]) } else { "" };
        let name = self.parameter(&format!("{ty}{extension}"));
        self.scope.push((ty, name.clone()));
        name
    }

    /// A pointer into global memory or LDS, with its type.
    fn place(&mut self) -> String {
        let ty = self.pick(&["ptr addrspace(1)", "ptr addrspace(3)"]);
        format!("{ty} {}", self.parameter(ty))
    }

    pub fn splat(ty: Type, number: impl ToString) -> String {
        if ty.count == 1 {
            number.to_string()
        } else {
            format!("splat ({} {})", ty.times(1), number.to_string())
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        let number = |this: &mut Self| {
            if ty.is_float {
                return this
                    .pick_word("0.0 -0.0 0.5 1.0 1.0 -1.0 2.0 -4.0 3.0 0.25 255.0 65504.0")
                    .to_owned();
            }
            let number = this.pick(&[
                0,
                1,
                -1,
                2,
                7,
                8,
                16,
                64,
                65,
                -16,
                -17,
                127,
                -128,
                255,
                256,
                0x3c00,
                0x7fff,
                -0x8000,
                0xff00,
                0xffff,
                -0x10000_i64,
            ]);
            (number << (64 - ty.bits) >> (64 - ty.bits)).to_string()
        };
        if ty.count == 1 || self.random.bool() {
            return Self::splat(ty, number(self));
        }
        let elements: Vec<_> = (0..ty.count).map(|_| format!("{} {}", ty.times(1), number(self))).collect();
        format!("<{}>", elements.join(", "))
    }

    /// Anything but a constant, at most `depth` operations deep.
    pub fn value(&mut self, ty: Type, depth: u32) -> String {
        let earlier: Vec<_> =
            self.scope.iter().filter(|(own, _)| *own == ty).map(|(_, name)| name.clone()).collect();
        match self.random.u8(..16) {
            0..3 if !earlier.is_empty() => self.pick(&earlier),
            0..13 if depth > 0 => self.operation(ty, depth),
            3..8 if ty.width() < 32 => self.part_of_word(ty, 0),
            8 => {
                let place = self.place();
                self.define(ty, format!("load {ty}, {place}"))
            }
            13 if ty == WORD => {
                let test = self.condition(1, 0);
                self.low_ballot(&test)
            }
            _ => self.argument(ty),
        }
    }

    /// A second or third operand. These are shallower, so that functions stay small.
    pub fn operand(&mut self, ty: Type, depth: u32) -> String {
        let depth = if self.random.bool() { depth } else { 0 };
        if self.one_in(3) { self.constant(ty) } else { self.value(ty, depth) }
    }

    fn cast(&mut self, opcode: &str, from: Type, value: &str, to: Type) -> String {
        if from == to {
            value.to_owned()
        } else {
            self.define(to, format!("{opcode} {from} {value} to {to}"))
        }
    }

    fn binary(&mut self, opcode: &str, ty: Type, x: &str, y: &str) -> String {
        let flags = if ty.is_float { self.flags } else { "" };
        self.define(ty, format!("{opcode} {flags}{ty} {x}, {y}"))
    }

    fn call(&mut self, intrinsic: &str, ty: Type, operands: &[&str]) -> String {
        let flags = if ty.is_float { self.flags } else { "" };
        let mut operands: Vec<_> = operands.iter().map(|operand| format!("{ty} {operand}")).collect();
        operands.extend(["abs", "ctlz", "cttz"].contains(&intrinsic).then(|| "i1 false".into()));
        self.define(ty, format!("call {flags}{ty} @llvm.{intrinsic}({})", operands.join(", ")))
    }

    /// A comparison of two values of `ty`, not yet placed in a block.
    pub fn comparison(&mut self, ty: Type, depth: u32) -> String {
        let (x, y) = (self.value(ty, depth), self.operand(ty, depth));
        match ty.is_float {
            true => {
                format!("fcmp {} {ty} {x}, {y}", self.pick_word("olt ogt oge oeq one ord uno une ule ugt"))
            }
            false => format!("icmp {} {ty} {x}, {y}", self.pick_word("eq ne slt sgt sle ult ugt uge")),
        }
    }

    fn condition(&mut self, count: u32, depth: u32) -> String {
        let compared = self.pick(&[BYTE, SHORT, HALF, WORD]).times(count);
        let comparison = self.comparison(compared, depth);
        self.define(BOOL.times(count), comparison)
    }

    pub fn ballot(&mut self, of: &str) -> String {
        self.define(self.mask, format!("call {} @llvm.amdgcn.ballot(i1 {of})", self.mask))
    }

    /// The bits of the first 32 lanes.
    pub fn low_ballot(&mut self, of: &str) -> String {
        let ballot = self.ballot(of);
        self.cast("trunc", self.mask, &ballot, WORD)
    }

    fn operation(&mut self, ty: Type, depth: u32) -> String {
        let depth = depth - 1;
        match self.random.u8(..20) {
            0..4 => self.conversion(ty, depth),
            4 | 5 if ty.count > 1 => self.vector(ty, depth),
            4 | 5 if ty.bits < 32 => self.part_of_word(ty, depth),
            4..7 if ty == WORD => self.packed_word(depth),
            4..9 if ty.bits == 32 => self.conversion(ty, depth),
            6 | 9 => self.clamp(ty, depth),
            10 => {
                let count = if self.one_in(3) { 1 } else { ty.count };
                let (test, x, y) = (self.condition(count, 0), self.value(ty, depth), self.operand(ty, depth));
                self.define(ty, format!("select {} {test}, {ty} {x}, {ty} {y}", BOOL.times(count)))
            }
            11 => {
                let others: Vec<_> =
                    TYPES.into_iter().chain([ty]).filter(|other| other.width() == ty.width()).collect();
                let from = self.pick(&others);
                let value = self.operation(from, depth.max(1));
                self.cast("bitcast", from, &value, ty)
            }
            12 | 13 if ty.is_float => self.mixed_precision(ty, depth),
            _ if ty.is_float => self.float_arithmetic(ty, depth),
            _ => self.integer_arithmetic(ty, depth),
        }
    }

    fn integer_arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let x = self.value(ty, depth);
        match self.random.u8(..16) {
            0..6 => {
                let (opcode, y) = (self.pick_word("add sub mul mul and or xor"), self.operand(ty, depth));
                if self.one_in(3) { self.binary(opcode, ty, &y, &x) } else { self.binary(opcode, ty, &x, &y) }
            }
            6..9 => {
                let amount = if self.one_in(3) {
                    let any = self.value(ty, 0);
                    self.binary("and", ty, &any, &Self::splat(ty, ty.bits - 1))
                } else {
                    Self::splat(
                        ty,
                        self.pick(&[1, 4, ty.bits - 1, ty.bits / 2, ty.bits / 2, 8, 24]) % ty.bits,
                    )
                };
                let opcode = self.pick_word("shl lshr ashr");
                self.binary(opcode, ty, &x, &amount)
            }
            9..13 => {
                let intrinsic = self.pick_word("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat");
                let y = self.operand(ty, depth);
                self.call(intrinsic, ty, &[&x, &y])
            }
            13 => {
                let intrinsic = self.pick_word("abs abs ctpop ctlz cttz bitreverse bswap");
                self.call(if ty.bits == 8 && intrinsic == "bswap" { "abs" } else { intrinsic }, ty, &[&x])
            }
            14 => {
                let (intrinsic, y, amount) =
                    (self.pick_word("fshl fshr"), self.operand(ty, 0), self.operand(ty, 0));
                self.call(intrinsic, ty, &[&x, &y, &amount])
            }
            _ => {
                let divisor = if self.random.bool() {
                    // Neither 0 nor -1, for which a division may be undefined.
                    let any = self.value(ty, 0);
                    let even = self.binary("and", ty, &any, &Self::splat(ty, -2));
                    self.binary("or", ty, &even, &Self::splat(ty, 2))
                } else {
                    Self::splat(ty, self.pick(&[2, 3, 7, 10, 64]))
                };
                let opcode = self.pick_word("udiv sdiv urem srem");
                self.binary(opcode, ty, &x, &divisor)
            }
        }
    }

    fn float_arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let x = self.signed_float(ty, depth);
        let y = if self.one_in(3) { self.constant(ty) } else { self.signed_float(ty, depth / 2) };
        match self.random.u8(..12) {
            0..4 => {
                let opcode = self.pick_word("fadd fadd fsub fsub fmul fmul fmul fdiv");
                if self.one_in(3) { self.binary(opcode, ty, &y, &x) } else { self.binary(opcode, ty, &x, &y) }
            }
            4 => {
                let (product, opcode) = (self.binary("fmul", ty, &x, &y), self.pick_word("fadd fsub"));
                let addend = self.operand(ty, depth);
                self.binary(opcode, ty, &product, &addend)
            }
            5 | 6 => {
                let (intrinsic, z) = (self.pick_word("fma fmuladd"), self.operand(ty, depth));
                self.call(intrinsic, ty, &[&x, &y, &z])
            }
            7..10 => {
                let intrinsic =
                    self.pick_word("minnum maxnum minimum maximum minimumnum maximumnum copysign");
                self.call(intrinsic, ty, &[&x, &y])
            }
            _ => {
                let intrinsic = self.pick_word("fabs canonicalize floor ceil trunc rint sqrt exp2");
                self.call(intrinsic, ty, &[&x])
            }
        }
    }

    /// A multiply-add of floats, some of which were halves. Its result may become a half again.
    fn mixed_precision(&mut self, to: Type, depth: u32) -> String {
        let (narrow, wide) = (HALF.times(to.count), FLOAT.times(to.count));
        let [x, y, z] = [depth, 0, 0].map(|depth| {
            let from = if self.one_in(3) { wide } else { narrow };
            let value = self.signed_float(from, depth);
            self.cast("fpext", from, &value, wide)
        });
        let intrinsic = self.pick_word("fma fmuladd fmuladd");
        let sum = self.call(intrinsic, wide, &[&x, &y, &z]);
        let result = self.cast("fptrunc", wide, &sum, to);
        if self.one_in(3) { self.clamped(to, result) } else { result }
    }

    /// A float, often under what the hardware has source modifiers for.
    fn signed_float(&mut self, ty: Type, depth: u32) -> String {
        let mut value = self.value(ty, depth);
        if self.one_in(5) {
            value = self.call("fabs", ty, &[&value]);
        }
        if self.one_in(5) { self.define(ty, format!("fneg {ty} {value}")) } else { value }
    }

    fn clamp(&mut self, ty: Type, depth: u32) -> String {
        let value = if ty.is_float { self.signed_float(ty, depth.max(1)) } else { self.value(ty, depth) };
        self.clamped(ty, value)
    }

    fn clamped(&mut self, ty: Type, mut value: String) -> String {
        let (kind, low, high) = match ty.is_float {
            true => self.pick(&[
                ("num", "0.0", "1.0"),
                ("num", "0.0", "1.0"),
                ("imum", "0.0", "1.0"),
                ("num", "-1.0", "2.0"),
            ]),
            false if ty.bits == 8 => self.pick(&[("s", "0", "15"), ("s", "-8", "7"), ("u", "3", "100")]),
            false => self.pick(&[
                ("s", "0", "255"),
                ("s", "-128", "127"),
                ("s", "-32768", "32767"),
                ("u", "3", "255"),
            ]),
        };
        let name = |end: &str| if ty.is_float { format!("{end}{kind}") } else { format!("{kind}{end}") };
        if ty.is_float && self.one_in(4) {
            // A clamp is written as the maximum of a value and itself, so llc may take this for one.
            let intrinsic = self.pick_word("fabs fabs canonicalize");
            let other = self.call(intrinsic, ty, &[&value]);
            value = self.call(&name("max"), ty, &[&value, &other]);
        }
        if ty.is_float && ty.count == 1 && self.one_in(3) {
            return self.call("amdgcn.fmed3", ty, &[&value, low, high]);
        }
        let mut steps = [(name("max"), low), (name("min"), high)];
        self.random.shuffle(&mut steps);
        steps
            .iter()
            .fold(value, |value, (name, bound)| self.call(name, ty, &[&value, &Self::splat(ty, bound)]))
    }

    fn conversion(&mut self, to: Type, depth: u32) -> String {
        let others: Vec<_> = [BYTE, SHORT, SHORT, HALF, HALF, WORD, FLOAT]
            .into_iter()
            .filter(|&from| from != to.times(1))
            .collect();
        let (from, value) = if self.one_in(12) {
            (BOOL.times(to.count), self.condition(to.count, depth))
        } else {
            let from = self.pick(&others).times(to.count);
            (from, self.value(from, depth))
        };
        let opcode = match (from.is_float, to.is_float, from.bits < to.bits) {
            (true, true, true) => "fpext",
            (true, true, false) => "fptrunc",
            (false, false, true) => self.pick_word("zext sext"),
            (false, false, false) => "trunc",
            (false, true, _) => self.pick_word("sitofp uitofp"),
            (true, false, _) => self.pick_word("fptosi fptoui fptosi.sat fptoui.sat"),
        };
        match opcode.ends_with(".sat") {
            true => self.define(to, format!("call {to} @llvm.{opcode}({from} {value})")),
            false => self.cast(opcode, from, &value, to),
        }
    }

    /// A byte or a half, picked out of a word by a shift or as an element.
    fn part_of_word(&mut self, ty: Type, depth: u32) -> String {
        let (bits, count) = (Type::integer(ty.width()), 32 / ty.width());
        if ty.count == 1 && self.random.bool() {
            let (vector, index) = (self.value(ty.times(count), depth), self.index(count));
            return self.define(ty, format!("extractelement {} {vector}, i32 {index}", ty.times(count)));
        }
        let (mut word, amount) = (self.value(WORD, depth), ty.width() * self.random.u32(..count));
        if amount > 0 {
            let opcode = self.pick_word("lshr lshr ashr");
            word = self.binary(opcode, WORD, &word, &amount.to_string());
        }
        let low = self.cast("trunc", WORD, &word, bits);
        self.cast("bitcast", bits, &low, ty)
    }

    /// Of an element among `count`, which is a power of two.
    fn index(&mut self, count: u32) -> String {
        if !self.one_in(8) {
            return self.random.u32(..count).to_string();
        }
        let any = self.argument(WORD);
        self.binary("and", WORD, &any, &(count - 1).to_string())
    }

    /// A byte or a half that is moved to its place in a word, and joined with the rest.
    fn packed_word(&mut self, depth: u32) -> String {
        let ty = self.pick(&[BYTE, SHORT, HALF]);
        let (part, bits) = (self.value(ty, depth), Type::integer(ty.bits));
        let (part, amount) =
            (self.cast("bitcast", ty, &part, bits), ty.bits * self.random.u32(..32 / ty.bits));
        let wide = self.cast("zext", bits, &part, WORD);
        let placed = if amount == 0 { wide } else { self.binary("shl", WORD, &wide, &amount.to_string()) };
        let (other, kept) = (self.value(WORD, depth), !(((1u32 << ty.bits) - 1) << amount) as i32);
        let rest = self.binary("and", WORD, &other, &kept.to_string());
        self.binary("or", WORD, &placed, &rest)
    }

    fn vector(&mut self, ty: Type, depth: u32) -> String {
        let insert = |this: &mut Self, vector: String, index: String| {
            let element = this.operand(ty.times(1), depth);
            this.define(ty, format!("insertelement {ty} {vector}, {} {element}, i32 {index}", ty.times(1)))
        };
        match self.random.u8(..3) {
            0 => (0..ty.count).fold("poison".into(), |vector, index| insert(self, vector, index.to_string())),
            1 => {
                let (vector, index) = (self.value(ty, depth), self.index(ty.count));
                insert(self, vector, index)
            }
            _ => {
                let (x, y) = (self.value(ty, depth), self.operand(ty, depth));
                let picks: Vec<_> =
                    (0..ty.count).map(|_| format!("i32 {}", self.random.u32(..2 * ty.count))).collect();
                let mask = format!("{} <{}>", WORD.times(ty.count), picks.join(", "));
                self.define(ty, format!("shufflevector {ty} {x}, {ty} {y}, {mask}"))
            }
        }
    }
}
