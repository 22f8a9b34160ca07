use super::*;

/// Each row: operator, result width, operands, and the result with every mode on.
#[test]
fn known_answers() {
    let tables = crate::rules::lang::load("amdgpu", "gfx942", &[], &[]).unwrap();
    let semantics = Semantics::new(&tables);
    let rows: &[(&str, Width, &[SizedBits], Option<u128>)] = &[
        ("sdiv", 8, &[(0x80, 8), (0xff, 8)], None),
        ("srem", 8, &[(0xf9, 8), (2, 8)], Some(0xff)),
        ("umulh", 128, &[(u128::MAX, 128), (u128::MAX, 128)], Some(u128::MAX - 1)),
        ("smulh", 96, &[(mask(96), 96), (5, 96)], Some(mask(96))),
        // Just above the tie between 1 and its successor: rounding by way of a float loses that.
        ("fptrunc", 16, &[(0x3ff0_0200_0000_0001, 64)], Some(0x3c01)),
        ("fptoui", 32, &[(0xbf00_0000, 32)], Some(0)),
        ("fptosi", 32, &[(0x4f00_0000, 32)], None),
        ("fptosi.sat", 32, &[(0x4f00_0000, 32)], Some(0x7fff_ffff)),
        ("fldexp", 32, &[(0x4040_0000, 32), (-150i32 as u32 as u128, 32)], Some(2)),
        ("frexp.exp", 32, &[(1, 32)], Some(-148i32 as u32 as u128)),
        ("fclass", 1, &[(0x8000, 16), (1 << 5, 32)], Some(1)),
        ("amdgcn.fmin", 32, &[(0x7f80_0001, 32), (0, 32)], Some(0x7fc0_0000)),
        ("amdgcn.fmin", 32, &[(0x7fc0_0001, 32), (0x8000_0000, 32)], Some(0x8000_0000)),
        ("amdgcn.fmed3", 16, &[(0x4000, 16), (0x3c00, 16), (0x4400, 16)], Some(0x4000)),
        ("amdgcn.clamp", 32, &[(0x8000_0000, 32)], Some(0)),
        ("amdgcn.fract", 32, &[(0x8000_0001, 32)], Some(0x3f7f_ffff)),
        ("amdgcn.rcp", 32, &[(1, 32)], Some(0x7f80_0000)),
        ("amdgcn.cos", 32, &[(0x3f00_0000, 32)], Some(0xbf80_0000)),
        ("amdgcn.sffbh", 32, &[(0x4000_0000, 32)], Some(1)),
        ("amdgcn.sffbh", 32, &[(0xffff_ffff, 32)], Some(0xffff_ffff)),
        ("amdgcn.perm", 32, &[(0x8877_6655, 32), (0x4433_2211, 32), (0x0b0c_0401, 32)], Some(0xff00_5522)),
        ("amdgcn.trig.preop", 64, &[(0, 64), (0, 32)], Some(0x3fe4_5f30_6dc9_c882)),
        (
            "amdgcn.mqsad.u32.u8",
            128,
            &[(0x9e37_79b5_7f4a_0c15, 64), (0x1200_3456, 32), (7 << 96 | 1, 128)],
            Some(0xd6_0000_00be_0000_0103_0000_00d7),
        ),
        // -1 times 255 and 2 times 3, with only x signed.
        ("amdgcn.dot4", 32, &[(0x02ff, 32), (0x03ff, 32), (0, 32), (1, 3)], Some(-249i32 as u32 as u128)),
        ("scmp", 8, &[(0xffff_ffff, 32), (0, 32)], Some(0xff)),
        ("sshlsat", 8, &[(0xbf, 8), (1, 8)], Some(0x80)),
        ("smulfix.sat", 8, &[(0x7f, 8), (0x7f, 8), (4, 32)], Some(0x7f)),
        ("fpowi", 32, &[(0xc000_0000, 32), (3, 32)], Some(0xc100_0000)),
        ("fptrunc.round", 16, &[(0x3f80_0001, 32), (2, 32)], Some(0x3c01)),
        ("fptrunc.round", 16, &[(0xbf80_1fff, 32), (2, 32)], Some(0xbc00)),
        ("fptrunc.round", 16, &[(0x7f00_0000, 32), (3, 32)], Some(0x7bff)),
        ("packed.sub", 32, &[(0x0005_0000, 32), (0x0001_0001, 32)], Some(0x0004_ffff)),
    ];
    for &(name, width, args, result) in rows {
        let op = tables.operators.named(name).unwrap();
        assert_eq!(semantics.evaluate(op, width, args, Modes::known(!0)), result, "{name} {args:x?}");
    }
    assert_eq!(semantics.evaluate(Op::FADD, 32, &[(1, 32), (1, 32)], Modes::known(!0)), Some(2));
    assert_eq!(semantics.evaluate(Op::FADD, 32, &[(1, 32), (1, 32)], Modes::known(0)), Some(0));
}
