//! The scalar statements, the calls and the loop tests of a random program.

use super::{Generator, HALFWORDS, INTRINSICS, NUMBERS, OPERATORS};
use crate::verify::generate::Choices;

/// One takes some arguments on the stack, and the other passes vectors.
const CALLEES: [(&str, &str); 2] = [
    (
        "@scalars(",
        "define internal i32 @scalars(i32 %a, i64 %b, i32 %c, i32 %d, i32 %e, i64 %f, i32 %g) {
  %x = xor i64 %b, %f
  %y = lshr i64 %x, 7
  %z = trunc i64 %y to i32
  %p = mul i32 %z, %a
  %q = sub i32 %p, %c
  %r = xor i32 %d, %e
  %s = add i32 %q, %r
  %t = sub i32 %s, %g
  ret i32 %t
}
",
    ),
    (
        "@vectors(",
        "define internal <1024 x i16> @vectors(<1024 x i16> %a, ptr %p, <1024 x i16> %b) noinline {
  %old = load <1024 x i16>, ptr %p, align 2048
  store <1024 x i16> %a, ptr %p, align 2048
  %r = sub <1024 x i16> %old, %b
  ret <1024 x i16> %r
}
",
    ),
];

impl Generator<'_> {
    /// The definitions of the functions that the program calls.
    pub(super) fn callees(&self) -> String {
        let called =
            CALLEES.into_iter().filter(|(name, _)| self.lines.iter().any(|line| line.contains(name)));
        called.map(|(_, text)| text).collect()
    }

    pub(super) fn call(&mut self) {
        if self.below(2) == 0 {
            let [a, b, c, d, e] = [(); 5].map(|()| self.scalar());
            let [f, g] = [(); 2].map(|()| self.long());
            let result = self.define(format!(
                "call i32 @scalars(i32 {a}, i64 {f}, i32 {b}, i32 {c}, i32 {d}, i64 {g}, i32 {e})"
            ));
            self.scalars.push(result);
        } else {
            let (a, b, address) = (self.vector(HALFWORDS), self.vector(HALFWORDS), self.address());
            let result = self.define(format!(
                "call {HALFWORDS} @vectors({HALFWORDS} {a}, ptr {address}, {HALFWORDS} {b})"
            ));
            self.scope.push((HALFWORDS, result));
        }
    }

    /// The start, the step, the bound and the predicate of a loop of a few iterations, whose counter stays small.
    pub(super) fn loop_test(&mut self) -> (String, i32, String, &'static str) {
        let scalar = self.scalar();
        let few = self.define(format!("and i32 {scalar}, 3"));
        let some = self.define(format!("add i32 {few}, 1"));
        let zero = "0".to_owned();
        match self.below(8) {
            0 => (zero, 1, "3".into(), "ult"),
            1 => (zero, 1, some, "ne"),
            2 => (zero, self.pick(&[1, 2, 3]), some, self.pick(&["slt", "ult"])),
            3 => (few, 1, "2".into(), "slt"),
            4 => (some, -1, zero, "ne"),
            5 => (some, self.pick(&[-1, -2]), "1".into(), "sgt"),
            6 => (zero, 2, self.define(format!("shl i32 {some}, 1")), "ne"),
            _ => (zero, 1, few, "slt"),
        }
    }

    fn scalar_operand(&mut self) -> String {
        let recent = self.scalars[self.scalars.len() - 1].clone();
        match self.below(4) {
            0 => self.pick(&NUMBERS).to_string(),
            1 => recent,
            _ => self.scalar(),
        }
    }

    fn long(&mut self) -> String {
        let (extension, scalar) = (self.pick(&["sext", "zext"]), self.scalar());
        self.define(format!("{extension} i32 {scalar} to i64"))
    }

    /// The address of an integer of `bits`, and its alignment.
    fn scalar_address(&mut self, bits: u32) -> (String, u32) {
        let (base, counter, scalar) =
            (self.pick(&["%p", "%q"]), self.pick(&self.counters.clone()), self.scalar());
        let index = match self.below(4) {
            0 => self.define(format!("and i32 {scalar}, 15")),
            1 => {
                let factor = self.pick(&[2, 3, 40]);
                self.define(format!("mul i32 {counter}, {factor}"))
            }
            _ => counter,
        };
        let (element, offset) =
            (self.define(format!("getelementptr i{bits}, ptr {base}, i32 {index}")), self.below(3));
        let align = if self.below(8) == 0 { 1 } else { bits / 8 };
        (self.define(format!("getelementptr i{bits}, ptr {element}, i32 {}", offset + 8)), align)
    }

    pub(super) fn scalar_statement(&mut self) {
        let (x, y, bits) = (self.scalar_operand(), self.scalar_operand(), self.pick(&[8, 16, 32, 32]));
        let text = match self.below(14) {
            0..=2 => {
                let (address, align) = self.scalar_address(bits);
                let loaded = self.define(format!("load i{bits}, ptr {address}, align {align}"));
                format!(
                    "{} i{bits} {loaded} to i32",
                    if bits == 32 { "bitcast" } else { self.pick(&["sext", "zext"]) }
                )
            }
            3 | 4 => {
                let (address, align) = self.scalar_address(bits);
                let data = if bits == 32 { x } else { self.define(format!("trunc i32 {x} to i{bits}")) };
                return self.lines.push(format!("  store i{bits} {data}, ptr {address}, align {align}"));
            }
            5 => {
                let amount = if self.below(2) == 0 {
                    self.below(32).to_string()
                } else {
                    self.define(format!("and i32 {y}, 31"))
                };
                format!("{} i32 {x}, {amount}", self.pick(&["shl", "lshr", "ashr"]))
            }
            6 => format!("select i1 {}, i32 {x}, i32 {y}", self.condition()),
            7 => format!("call i32 @llvm.{}(i32 {x}, i32 {y})", self.pick(&INTRINSICS)),
            8 => {
                let small = self.define(format!("and i32 {y}, 1023"));
                let divisor = self.define(format!("add i32 {small}, 1"));
                format!("{} i32 {x}, {divisor}", self.pick(&["sdiv", "udiv", "srem", "urem"]))
            }
            9 => {
                let (operator, a, b, amount) =
                    (self.pick(&OPERATORS), self.long(), self.long(), self.below(64));
                let long = self.define(format!("{operator} i64 {a}, {b}"));
                format!("trunc i64 {} to i32", self.define(format!("ashr i64 {long}, {amount}")))
            }
            10 => {
                let (ty, operator) =
                    (self.pick(&["float", "double"]), self.pick(&["fadd", "fsub", "fmul", "fdiv"]));
                let short = self.define(format!("trunc i32 {x} to i16"));
                let float = self.define(format!("sitofp i16 {short} to {ty}"));
                format!("fptosi {ty} {} to i32", self.define(format!("{operator} {ty} {float}, 2.5")))
            }
            _ => format!("{} i32 {x}, {y}", self.pick(&OPERATORS)),
        };
        let result = self.define(text);
        self.scalars.push(result);
    }
}
