//! Branches and loops, in the structured form that llc gives divergent ones.

use super::{BOOL, Choices, Generator, Type, VirtualRegister, WORD};

const NESTED_STATEMENTS: usize = 5;
const MAX_PHIS: usize = 3;

impl Generator<'_> {
    fn new_block(&mut self) -> u32 {
        self.blocks += 1;
        self.blocks - 1
    }

    fn enter(&mut self, block: u32) {
        self.lines.push(format!("  bb.{block}:"));
        self.block = block;
    }

    fn branch(&mut self, condition: VirtualRegister, taken: u32, other: u32) {
        self.line(format!("G_BRCOND {condition}, %bb.{taken}"));
        self.line(format!("G_BR %bb.{other}"));
    }

    /// Lane-mask phis are the hardest, so booleans come often.
    fn phi_types(&mut self) -> Vec<Type> {
        (0..=self.below(MAX_PHIS)).map(|_| if self.one_in(3) { BOOL } else { self.any_type() }).collect()
    }

    fn operands(&mut self, types: &[Type]) -> Vec<VirtualRegister> {
        types.iter().map(|&ty| self.operand(ty)).collect()
    }

    fn nested_statements(&mut self) {
        self.nesting += 1;
        self.statements(NESTED_STATEMENTS);
        self.nesting -= 1;
    }

    /// Fills `block`, and goes on to `next`. Returns the block that it ends in, with a value of each type.
    fn arm(&mut self, block: u32, next: u32, types: &[Type]) -> (u32, Vec<VirtualRegister>) {
        let outer = self.scope.len();
        self.enter(block);
        self.nested_statements();
        let values = self.operands(types);
        self.scope.truncate(outer);
        self.line(format!("G_BR %bb.{next}"));
        (self.block, values)
    }

    fn join(
        &mut self,
        block: u32,
        ways: [(u32, Vec<VirtualRegister>); 2],
        uniform: bool,
    ) -> Vec<VirtualRegister> {
        self.enter(block);
        let [(first, these), (second, those)] = ways;
        let phi = |(this, that): (VirtualRegister, VirtualRegister)| {
            let phi = self.fresh(this.ty, uniform && this.uniform && that.uniform);
            self.line(format!("{phi}:_({}) = G_PHI {this}, %bb.{first}, {that}, %bb.{second}", this.ty));
            phi
        };
        these.into_iter().zip(those).map(phi).collect()
    }

    /// `amdgcn.if` or `amdgcn.else`, and its branch. Returns the saved mask.
    fn part_lanes(
        &mut self,
        name: &str,
        operand: VirtualRegister,
        taken: u32,
        other: u32,
    ) -> VirtualRegister {
        let [goes, saved] = [BOOL, Type::scalar(self.lanes)].map(|ty| self.fresh(ty, false));
        self.line(format!("{goes}:_(s1), {saved}:_({}) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.{name}), {operand}", saved.ty));
        self.branch(goes, taken, other);
        saved
    }

    fn rejoin_lanes(&mut self, saved: VirtualRegister) {
        self.line(format!("G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), {saved}"));
    }

    pub(super) fn conditional(&mut self) {
        let (uniform, has_else, types) = (self.one_in(3), self.one_in(2), self.phi_types());
        let (condition, skipped) = (self.condition(uniform), self.operands(&types));
        let [then, after] = [self.new_block(), self.new_block()];
        let phis = if uniform {
            let otherwise = if has_else { self.new_block() } else { after };
            self.branch(condition, then, otherwise);
            let (from, first) = (self.block, self.arm(then, after, &types));
            let second = if has_else { self.arm(otherwise, after, &types) } else { (from, skipped) };
            self.join(after, [first, second], true)
        } else {
            let mut saved = self.part_lanes("if", condition, then, after);
            let ways = [(self.block, skipped), self.arm(then, after, &types)];
            let mut phis = self.join(after, ways, false);
            if has_else {
                let [otherwise, end] = [self.new_block(), self.new_block()];
                saved = self.part_lanes("else", saved, otherwise, end);
                let ways = [(after, phis), self.arm(otherwise, end, &types)];
                phis = self.join(end, ways, false);
            }
            self.rejoin_lanes(saved);
            phis
        };
        self.scope.extend(phis);
    }

    /// Runs one to four times; unless it is uniform, lanes leave at different times.
    pub(super) fn repetition(&mut self) {
        let (uniform, types) = (self.one_in(3), self.phi_types());
        let any = if uniform { self.uniform_operand(WORD) } else { self.operand(WORD) };
        let last_round = self.with_constant("G_AND", any, 3);
        let mut initial = vec![self.constant(Type::scalar(self.lanes), 0), self.constant(WORD, 0)];
        initial.extend(self.operands(&types));
        let (before, header, exit, outer) =
            (self.block, self.new_block(), self.new_block(), self.scope.len());
        self.line(format!("G_BR %bb.{header}"));
        self.enter(header);
        let phis: Vec<_> = (0..initial.len()).map(|index| self.fresh(initial[index].ty, index < 2)).collect();
        let (phi_lines, [left, round]) = (self.lines.len(), [phis[0], phis[1]]);
        self.scope.extend(&phis[1..]);
        self.nested_statements();

        let mut next = vec![left, self.with_constant("G_ADD", round, 1)];
        next.extend(self.operands(&types));
        let mut done = self.define(BOOL, "G_ICMP intpred(uge),", &[round, last_round]);
        if !uniform {
            let early = self.condition(false);
            done = self.define(BOOL, "G_OR", &[done, early]);
            next[0] = self.define(left.ty, "G_INTRINSIC intrinsic(@llvm.amdgcn.if.break),", &[done, left]);
            done = self.define(BOOL, "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.loop),", &[next[0]]);
        }
        let latch = self.block;
        self.branch(done, exit, header);
        let carried = phis.iter().zip(initial).zip(&next);
        let lines = carried.map(|((phi, first), next)| {
            format!("    {phi}:_({}) = G_PHI {first}, %bb.{before}, {next}, %bb.{latch}", phi.ty)
        });
        self.lines.splice(phi_lines..phi_lines, lines);

        // What the loop made is read afterwards both through exit phis and directly.
        self.enter(exit);
        let exit_phi = |value: &VirtualRegister| {
            let phi = self.fresh(value.ty, value.uniform);
            self.line(format!("{phi}:_({}) = G_PHI {value}, %bb.{latch}", value.ty));
            phi
        };
        let exits: Vec<_> = next.iter().map(exit_phi).collect();
        self.scope.extend(&exits[1..]);
        if !uniform {
            self.rejoin_lanes(exits[0]);
            self.scope[outer..].iter_mut().for_each(|value| value.uniform = false);
        }
    }
}
