//! Random branches and loops, through which the results of every kind of test flow in boolean phis.

use crate::function::{Function, Type};
use crate::values::{BOOL, BYTE, FLOAT, Generator, HALF, SHORT, WORD};

const MAX_NESTING: u32 = 2;

/// A test whose operands the entry block defines. Any block may repeat it, and llc may then merge or move the copies.
#[derive(Clone)]
enum Test {
    Plain(String),
    /// The flag of a call that returns this structure.
    Overflow {
        call: String,
        pair: String,
    },
}

struct Flow {
    generator: Generator,
    tests: Vec<Test>,
    block: String,
}

/// A function that returns a word made of the booleans that reach its end.
pub fn function(mut generator: Generator) -> Function {
    let tests = (0..generator.random.u8(1..=3)).map(|_| new_test(&mut generator)).collect();
    let mut flow = Flow { generator, tests, block: "entry".into() };
    let phis: Vec<_> = (0..flow.generator.random.u8(1..=3)).map(|_| flow.statement(1)).collect();
    let mut word = "0".to_owned();
    for (bit, phi) in phis.iter().enumerate() {
        let part = flow.observed(phi, 1 << bit);
        word = if bit == 0 { part } else { flow.generator.define(WORD, format!("xor i32 {word}, {part}")) };
    }
    Function { result: Some((WORD, word)), ..flow.generator.function }
}

fn new_test(generator: &mut Generator) -> Test {
    let integer = generator.pick(&[BYTE, SHORT, WORD, WORD, WORD, Type::integer(64)]);
    let float = generator.pick(&[HALF, FLOAT, FLOAT, Type::float(64)]);
    match generator.random.u8(..10) {
        0 | 1 => Test::Plain(generator.comparison(integer, 0)),
        2 | 3 => Test::Plain(generator.comparison(float, 0)),
        4 | 5 => {
            let (x, classes) =
                (generator.value(float, 0), generator.pick(&[3, 96, 144, 264, 504, 516, 60, 256, 8, 408]));
            let intrinsic = generator.pick_word("is.fpclass is.fpclass amdgcn.class");
            Test::Plain(format!("call i1 @llvm.{intrinsic}({float} {x}, i32 {classes})"))
        }
        6 => Test::Plain(format!("trunc {integer} {} to i1", generator.value(integer, 0))),
        _ => {
            let (x, y) = (generator.value(integer, 0), generator.operand(integer, 0));
            let (opcode, pair) = (
                generator.pick_word("uadd uadd usub usub sadd ssub umul smul"),
                format!("{{ {integer}, i1 }}"),
            );
            Test::Overflow {
                call: format!("call {pair} @llvm.{opcode}.with.overflow({integer} {x}, {integer} {y})"),
                pair,
            }
        }
    }
}

impl Flow {
    fn start(&mut self, label: &str) {
        self.generator.line(format!("{label}:"));
        self.block = label.to_owned();
    }

    fn test(&mut self) -> String {
        match self.generator.pick(&self.tests) {
            Test::Plain(text) => self.generator.define(BOOL, text),
            Test::Overflow { call, pair } => {
                let both = self.generator.name("%v");
                self.generator.define_as(&both, None, call);
                self.generator.define(BOOL, format!("extractvalue {pair} {both}, 1"))
            }
        }
    }

    /// A test, an earlier boolean, or something made of those.
    fn boolean(&mut self) -> String {
        let earlier: Vec<_> =
            self.generator.scope.iter().filter(|(ty, _)| *ty == BOOL).map(|each| each.1.clone()).collect();
        let first = if !earlier.is_empty() && self.generator.one_in(3) {
            self.generator.pick(&earlier)
        } else {
            self.test()
        };
        let text = match self.generator.random.u8(..14) {
            0 => format!("xor i1 {first}, true"),
            1 | 2 => format!("{} i1 {first}, {}", self.generator.pick_word("and or xor"), self.test()),
            3 => {
                let (ballot, mask) = (self.generator.ballot(&first), self.generator.mask);
                format!("icmp {} {mask} {ballot}, 0", self.generator.pick_word("eq ne"))
            }
            4 => {
                // Each lane gets the bit of its neighbour, which is 0 if that is inactive.
                let (ballot, mask) = (self.generator.ballot(&first), self.generator.mask);
                let moved = self.generator.define(mask, format!("lshr {mask} {ballot}, 1"));
                format!("call i1 @llvm.amdgcn.inverse.ballot({mask} {moved})")
            }
            _ => return first,
        };
        self.generator.define(BOOL, text)
    }

    /// What one predecessor gives a phi.
    fn incoming(&mut self, nesting: u32) -> String {
        let value = match self.generator.random.u8(..8) {
            0 => self.generator.pick_word("false false true").to_owned(),
            1 if nesting < MAX_NESTING => self.statement(nesting + 1),
            _ => self.boolean(),
        };
        format!("[ {value}, %{} ]", self.block)
    }

    /// Returns a boolean that has come through a phi, or out of a loop.
    fn statement(&mut self, nesting: u32) -> String {
        if self.generator.one_in(3) { self.repetition(nesting) } else { self.conditional(nesting) }
    }

    /// Mostly of an argument of its own, so that it divides the lanes differently from the tests.
    fn branch_condition(&mut self) -> String {
        if self.generator.one_in(3) {
            return self.boolean();
        }
        let word = self.generator.argument(WORD);
        self.generator.define(BOOL, format!("trunc i32 {word} to i1"))
    }

    fn conditional(&mut self, nesting: u32) -> String {
        let [then, otherwise, join] = ["then", "else", "join"].map(|label| self.generator.name(label));
        let (mut arms, mut inputs) = (vec![then], Vec::new());
        if self.generator.one_in(3) {
            arms.push(otherwise);
        } else if self.generator.random.bool() {
            inputs.push(format!("[ {}, %{} ]", self.generator.pick_word("false false true"), self.block));
        } else {
            inputs.push(self.incoming(MAX_NESTING));
        }
        // llc may sink a ballot to its only use, where fewer lanes run.
        let mut early_ballot = self.generator.one_in(5).then(|| {
            let test = self.test();
            self.generator.low_ballot(&test)
        });
        let condition = self.branch_condition();
        self.generator.line(format!(
            "br i1 {condition}, label %{}, label %{}",
            arms[0],
            arms.get(1).unwrap_or(&join)
        ));
        let visible = self.generator.scope.len();
        for arm in &arms {
            self.start(arm);
            inputs.push(match early_ballot.take() {
                Some(ballot) => format!("[ {}, %{arm} ]", self.some_bit_of(&ballot)),
                None => self.incoming(nesting),
            });
            self.generator.line(format!("br label %{join}"));
            self.generator.scope.truncate(visible);
        }
        self.start(&join);
        self.generator.define(BOOL, format!("phi i1 {}", inputs.join(", ")))
    }

    fn some_bit_of(&mut self, word: &str) -> String {
        let any = self.generator.argument(WORD);
        let amount = self.generator.define(WORD, format!("and i32 {any}, 31"));
        let shifted = self.generator.define(WORD, format!("lshr i32 {word}, {amount}"));
        self.generator.define(BOOL, format!("trunc i32 {shifted} to i1"))
    }

    /// A loop of one to four rounds, which may have a second exit.
    fn repetition(&mut self, nesting: u32) -> String {
        let [head, rest, exit] = ["loop", "rest", "exit"].map(|label| self.generator.name(label));
        let [round, carried, next, new] = [(); 4].map(|()| self.generator.name("%v"));
        let any = self.generator.argument(WORD);
        let last = self.generator.define(WORD, format!("and i32 {any}, 3"));
        let (first, before) = (self.incoming(MAX_NESTING), self.block.clone());
        self.generator.line(format!("br label %{head}"));
        self.start(&head);
        let phis = self.generator.function.lines.len();
        self.generator.define_as(&round, Some(WORD), format!("phi i32 [ 0, %{before} ], [ {next}"));
        self.generator.define_as(&carried, Some(BOOL), format!("phi i1 {first}, [ {new}"));
        let visible = self.generator.scope.len();

        let mut inputs = Vec::new();
        if self.generator.one_in(3) {
            let leaves = self.branch_condition();
            inputs.push(self.incoming(MAX_NESTING));
            self.generator.line(format!("br i1 {leaves}, label %{exit}, label %{rest}"));
            self.start(&rest);
        }
        let tested = match self.generator.random.u8(..4) {
            0 if nesting < MAX_NESTING => self.statement(nesting + 1),
            1 => self.test_of_round(&round),
            _ => self.boolean(),
        };
        let other = if self.generator.one_in(4) { "false" } else { &carried };
        let opcode = if other == "false" { "or" } else { self.generator.pick_word("and or xor") };
        self.generator.define_as(&new, Some(BOOL), format!("{opcode} i1 {tested}, {other}"));
        self.generator.define_as(&next, Some(WORD), format!("add i32 {round}, 1"));
        let goes_on = self.generator.define(BOOL, format!("icmp ult i32 {round}, {last}"));
        self.generator.line(format!("br i1 {goes_on}, label %{head}, label %{exit}"));
        // Only now is the block known from which the loop goes round.
        for phi in &mut self.generator.function.lines[phis..phis + 2] {
            phi.text += &format!(", %{} ]", self.block);
        }
        inputs.push(format!(
            "[ {}, %{} ]",
            self.generator.pick(&[&new, &new, &tested, &carried]),
            self.block
        ));
        self.generator.scope.truncate(visible);
        self.start(&exit);
        self.generator.define(BOOL, format!("phi i1 {}", inputs.join(", ")))
    }

    /// A test whose result changes from round to round, so that it cannot leave the loop.
    fn test_of_round(&mut self, round: &str) -> String {
        let any = self.generator.argument(WORD);
        let high = self.generator.define(WORD, format!("shl i32 {round}, 30"));
        if self.generator.random.bool() {
            let both = self.generator.name("%v");
            let opcode = self.generator.pick_word("uadd usub sadd");
            let call = format!("call {{ i32, i1 }} @llvm.{opcode}.with.overflow(i32 {any}, i32 {high})");
            self.generator.define_as(&both, None, call);
            return self.generator.define(BOOL, format!("extractvalue {{ i32, i1 }} {both}, 1"));
        }
        let bits = self.generator.define(WORD, format!("xor i32 {any}, {high}"));
        let float = self.generator.define(FLOAT, format!("bitcast i32 {bits} to float"));
        let text = match self.generator.random.bool() {
            true => format!("call i1 @llvm.is.fpclass(float {float}, i32 408)"),
            false => format!("fcmp olt float {float}, 1.0"),
        };
        self.generator.define(BOOL, text)
    }

    /// A word that shows `boolean`. A ballot also shows what its mask has in the other lanes.
    fn observed(&mut self, boolean: &str, bit: u32) -> String {
        if !self.generator.one_in(4) {
            return self.generator.define(WORD, format!("select i1 {boolean}, i32 {bit}, i32 0"));
        }
        self.generator.low_ballot(boolean)
    }
}
