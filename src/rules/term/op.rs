//! The generic operators. A target's files may add more.

use super::Traits;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Op(pub(super) u16);

/// Each row has a constant, a name, a signature, traits, and the generic opcodes that are imported as it. A
/// signature is the operands, `>`, and the result: `a` to `c` are any width, `n` is a shift amount, `i` is 32
/// bits, `m` is a memory access, and `0` and `1` are those widths.
macro_rules! builtin_operators {
    ($($constant:ident $name:literal $signature:literal [$($trait:ident)*] $($opcode:ident)*;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }

        #[allow(dead_code, reason = "most operators are named by rule files only")]
        impl Op { $(pub const $constant: Op = Op(Position::$constant as u16);)* }

        pub(super) const BUILTIN: &[(&str, &str, &[Traits], &[&str])] =
            &[$(($name, $signature, &[$(Traits::$trait),*], &[$(stringify!($opcode)),*])),*];
    };
}

builtin_operators! {
    CONST "<const>" ">a" [UNIFORM];
    INPUT "<input>" ">a" [DIVERGENT];
    UNDEF "undef" ">a" [UNIFORM];
    ACCESS "<access>" ">m" [UNIFORM];
    SYMBOL "<symbol>" ">i" [UNIFORM];

    ADD "add" "aa>a" [COMMUTATIVE] G_ADD G_PTR_ADD;
    SUB "sub" "aa>a" [] G_SUB;
    MUL "mul" "aa>a" [COMMUTATIVE] G_MUL;
    UMULH "umulh" "aa>a" [COMMUTATIVE] G_UMULH;
    SMULH "smulh" "aa>a" [COMMUTATIVE] G_SMULH;
    UMUL_WIDE "umul.wide" "aa>b" [COMMUTATIVE];
    SMUL_WIDE "smul.wide" "aa>b" [COMMUTATIVE];
    AND "and" "aa>a" [COMMUTATIVE] G_AND G_PTRMASK;
    OR "or" "aa>a" [COMMUTATIVE] G_OR;
    XOR "xor" "aa>a" [COMMUTATIVE] G_XOR;
    SHL "shl" "an>a" [] G_SHL;
    LSHR "lshr" "an>a" [] G_LSHR;
    ASHR "ashr" "an>a" [] G_ASHR;
    FSHL "fshl" "aan>a" [] G_FSHL;
    FSHR "fshr" "aan>a" [] G_FSHR;
    SMIN "smin" "aa>a" [COMMUTATIVE] G_SMIN;
    SMAX "smax" "aa>a" [COMMUTATIVE] G_SMAX;
    UMIN "umin" "aa>a" [COMMUTATIVE] G_UMIN;
    UMAX "umax" "aa>a" [COMMUTATIVE] G_UMAX;
    ABS "abs" "a>a" [] G_ABS;
    CARRY "carry" "aa>1" [COMMUTATIVE];
    ADDC "addc" "aa1>a" [COMMUTATIVE];
    SUBB "subb" "aa1>a" [];
    EQ "eq" "aa>1" [COMMUTATIVE];
    NE "ne" "aa>1" [COMMUTATIVE];
    ULT "ult" "aa>1" [];
    ULE "ule" "aa>1" [];
    SLT "slt" "aa>1" [];
    SLE "sle" "aa>1" [];
    SELECT "select" "1aa>a" [BITWISE] G_SELECT;
    ZEXT "zext" "a>b" [] G_ZEXT;
    SEXT "sext" "a>b" [] G_SEXT;
    ANYEXT "anyext" "a>b" [] G_ANYEXT;
    SEXT_INREG "sext-inreg" "ai>a" [];
    EXTRACT "extract" "ai>b" [];
    CONCAT "concat" "ab>c" [];
    FNEG "fneg" "a>a" [] G_FNEG;
    FABS "fabs" "a>a" [] G_FABS;
    FADD "fadd" "aa>a" [COMMUTATIVE QUIET] G_FADD;
    FMUL "fmul" "aa>a" [COMMUTATIVE QUIET] G_FMUL;
    FMA "fma" "aaa>a" [COMMUTATIVE QUIET] G_FMA;
    FPEXT "fpext" "a>b" [QUIET] G_FPEXT;
    FPTRUNC "fptrunc" "a>b" [QUIET] G_FPTRUNC;
    LOAD "load" "am>b" [ANCHORED];
    SLOAD "sload" "am>b" [ANCHORED];
    STORE "store" "abm>0" [ANCHORED];

    CARRY3 "carry3" "aa1>1" [COMMUTATIVE];
    BORROW3 "borrow3" "aa1>1" [];
    UDIV "udiv" "aa>a" [] G_UDIV;
    SDIV "sdiv" "aa>a" [] G_SDIV;
    UREM "urem" "aa>a" [] G_UREM;
    SREM "srem" "aa>a" [] G_SREM;
    UADDSAT "uaddsat" "aa>a" [COMMUTATIVE] G_UADDSAT;
    SADDSAT "saddsat" "aa>a" [COMMUTATIVE] G_SADDSAT;
    USUBSAT "usubsat" "aa>a" [] G_USUBSAT;
    SSUBSAT "ssubsat" "aa>a" [] G_SSUBSAT;
    SADDO "saddo" "aa>1" [COMMUTATIVE];
    SSUBO "ssubo" "aa>1" [];
    UMULO "umulo" "aa>1" [COMMUTATIVE];
    SMULO "smulo" "aa>1" [COMMUTATIVE];
    CTLZ "ctlz" "a>a" [] G_CTLZ;
    CTTZ "cttz" "a>a" [] G_CTTZ;
    CTLZ_NONZERO "ctlz.nonzero" "a>a" [] G_CTLZ_ZERO_UNDEF;
    CTTZ_NONZERO "cttz.nonzero" "a>a" [] G_CTTZ_ZERO_UNDEF;
    CTPOP "ctpop" "a>a" [] G_CTPOP;
    BSWAP "bswap" "a>a" [] G_BSWAP;
    BITREVERSE "bitreverse" "a>a" [] G_BITREVERSE;
    FREEZE "freeze" "a>a" [ANCHORED] G_FREEZE;

    FSUB "fsub" "aa>a" [QUIET] G_FSUB;
    FDIV "fdiv" "aa>a" [QUIET] G_FDIV;
    FSQRT "fsqrt" "a>a" [QUIET] G_FSQRT;
    FCOPYSIGN "fcopysign" "ab>a" [] G_FCOPYSIGN;
    FMINNUM "fminnum" "aa>a" [COMMUTATIVE] G_FMINNUM G_FMINIMUMNUM;
    FMAXNUM "fmaxnum" "aa>a" [COMMUTATIVE] G_FMAXNUM G_FMAXIMUMNUM;
    FMINIMUM "fminimum" "aa>a" [COMMUTATIVE] G_FMINIMUM;
    FMAXIMUM "fmaximum" "aa>a" [COMMUTATIVE] G_FMAXIMUM;
    FCANONICALIZE "fcanonicalize" "a>a" [QUIET] G_FCANONICALIZE;
    FFLOOR "ffloor" "a>a" [QUIET] G_FFLOOR;
    FCEIL "fceil" "a>a" [QUIET] G_FCEIL;
    FTRUNC "ftrunc" "a>a" [QUIET] G_INTRINSIC_TRUNC;
    FRINT "frint" "a>a" [QUIET] G_FRINT G_FNEARBYINT G_INTRINSIC_ROUNDEVEN;
    FROUND "fround" "a>a" [QUIET] G_INTRINSIC_ROUND;
    FLDEXP "fldexp" "ab>a" [QUIET] G_FLDEXP;
    FREXP_MANT "frexp.mant" "a>a" [];
    FREXP_EXP "frexp.exp" "a>b" [];
    FEXP "fexp" "a>a" [] G_FEXP;
    FEXP2 "fexp2" "a>a" [] G_FEXP2;
    FEXP10 "fexp10" "a>a" [] G_FEXP10;
    FPOW "fpow" "aa>a" [] G_FPOW;
    FLOG "flog" "a>a" [] G_FLOG;
    FLOG2 "flog2" "a>a" [] G_FLOG2;
    FLOG10 "flog10" "a>a" [] G_FLOG10;
    FSIN "fsin" "a>a" [] G_FSIN;
    FCOS "fcos" "a>a" [] G_FCOS;
    SITOFP "sitofp" "a>b" [QUIET] G_SITOFP;
    UITOFP "uitofp" "a>b" [QUIET] G_UITOFP;
    FPTOSI "fptosi" "a>b" [] G_FPTOSI;
    FPTOUI "fptoui" "a>b" [] G_FPTOUI;
    FPTOSI_SAT "fptosi.sat" "a>b" [] G_FPTOSI_SAT;
    FPTOUI_SAT "fptoui.sat" "a>b" [] G_FPTOUI_SAT;
    FCLASS "fclass" "ai>1" [] G_IS_FPCLASS;
    FOEQ "foeq" "aa>1" [COMMUTATIVE];
    FONE "fone" "aa>1" [COMMUTATIVE];
    FOLT "folt" "aa>1" [];
    FOLE "fole" "aa>1" [];
    FORD "ford" "aa>1" [COMMUTATIVE];
    FUNO "funo" "aa>1" [COMMUTATIVE];
    FUEQ "fueq" "aa>1" [COMMUTATIVE];
    FUNE "fune" "aa>1" [COMMUTATIVE];
    FULT "fult" "aa>1" [];
    FULE "fule" "aa>1" [];

    ATOMIC_XCHG "atomic.xchg" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_XCHG;
    ATOMIC_ADD "atomic.add" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_ADD;
    ATOMIC_SUB "atomic.sub" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_SUB;
    ATOMIC_AND "atomic.and" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_AND;
    ATOMIC_OR "atomic.or" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_OR;
    ATOMIC_XOR "atomic.xor" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_XOR;
    ATOMIC_SMIN "atomic.smin" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_MIN;
    ATOMIC_SMAX "atomic.smax" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_MAX;
    ATOMIC_UMIN "atomic.umin" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_UMIN;
    ATOMIC_UMAX "atomic.umax" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_UMAX;
    ATOMIC_INC "atomic.inc" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_UINC_WRAP;
    ATOMIC_DEC "atomic.dec" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_UDEC_WRAP;
    ATOMIC_FADD "atomic.fadd" "abm>a" [ANCHORED DIVERGENT] G_ATOMICRMW_FADD;
    ATOMIC_CMPXCHG "atomic.cmpxchg" "aabm>a" [ANCHORED DIVERGENT];
    KEEP "keep" "a>0" [ANCHORED];
    DISCARD "discard" "a>0" [ANCHORED];
    SEQ "seq" "00>0" [ANCHORED];
    BRANCH "branch" "1i>0" [ANCHORED];
    ADDRESS "address" "i>a" [];
    FRAME "frame" "i>a" [];

    BALLOT "ballot" "1>a" [ANCHORED UNIFORM];
    LANES_BIT "lanes.bit" "a>1" [DIVERGENT];
    LANES_LOOSE "lanes.loose" "1>a" [ANCHORED UNIFORM WAVE];
    LANES_MERGE "lanes.merge" "a1>a" [ANCHORED UNIFORM WAVE];
}

impl Op {
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Whether this is a generic operator, not one that a target declares.
    pub fn is_builtin(self) -> bool {
        self.index() < BUILTIN.len()
    }

    /// Whether this is a generic operator that does float arithmetic. `fneg`, `fabs` and `fcopysign` do not.
    pub fn is_float(self) -> bool {
        (Self::FADD..=Self::FPTRUNC).contains(&self)
            || (Self::FSUB..=Self::FULE).contains(&self) && self != Self::FCOPYSIGN
    }

    /// Returns this operator's bit in a set of operators. The commonest 46 have a bit each and the others
    /// share, so a set can only prove that an operator is absent.
    pub fn bit(self) -> u64 {
        1 << if self.0 < 64 { self.0 } else { 46 + self.0 % 18 }
    }
}
