use std::collections::BTreeSet;

use super::*;
use crate::rules::lang::load;

/// The processor, whether a wave has 64 lanes, a name, and the words of the result.
const PRODUCTS: [(&str, bool, &str, usize); 12] = [
    ("gfx942", false, "mfma.f32.32x32x8f16", 16),
    ("gfx942", false, "mfma_f32_32x32x1_2b_f32", 32),
    ("gfx942", false, "MFMA_F32_16X16X4F16_mac_vgprcd_e64", 16),
    ("gfx942", false, "mfma.f32.4x4x4bf16.1k", 4),
    ("gfx942", false, "mfma.i32.16x16x32.i8", 4),
    ("gfx942", false, "mfma.f64.16x16x4f64", 8),
    ("gfx942", false, "mfma.f64.4x4x4f64", 2),
    ("gfx1100", false, "wmma.f32.16x16x16.f16", 8),
    ("gfx1100", true, "wmma.f16.16x16x16.f16", 4),
    ("gfx1200", false, "wmma.f16.16x16x16.f16", 4),
    ("gfx1200", true, "wmma.f32.16x16x16.bf16", 4),
    ("gfx1200", true, "wmma.i32.16x16x32.iu4", 4),
];

fn product((processor, is_wave64, name, words): (&str, bool, &str, usize)) -> MatrixProduct {
    let tables =
        load("amdgpu", processor, if is_wave64 { &["direct", "wants-wave64"] } else { &["direct"] }, &[])
            .unwrap();
    MatrixProduct::named(name, words, &tables).unwrap()
}

#[test]
fn each_element_has_a_place_of_its_own_within_the_registers() {
    for row in PRODUCTS {
        let (product, words) = (product(row), row.3);
        let elements = |count: usize| {
            (0..product.blocks * product.size * count)
                .map(move |index| (index / count / product.size, index / count % product.size, index % count))
        };
        let sums: BTreeSet<_> =
            elements(product.size).map(|(block, row, column)| product.sum(block, row, column)).collect();
        assert_eq!(sums.len(), elements(product.size).count(), "{row:?}");
        assert!(sums.iter().all(|&(lane, bit)| lane < product.lanes && bit < 32 * words), "{row:?}");
        let factors: BTreeSet<_> = elements(product.depth)
            .map(|(block, line, k)| product.factor(Matrix::A, block, line, k, 0))
            .collect();
        assert_eq!(factors.len(), elements(product.depth).count(), "{row:?}");
        assert!(factors.iter().all(|&(lane, _)| lane < product.lanes), "{row:?}");
    }
}

/// The lane and the bit of row 13 and column 6 of the sums, in AMD's layouts.
#[test]
fn sums_lie_where_amd_puts_them() {
    let places = [0, 5, 7, 9].map(|index| product(PRODUCTS[index]).sum(0, 13, 6));
    assert_eq!(places, [(38, 32 * 5), (22, 64 * 3), (22, 32 * 6), (22, 16 * 5)]);
}
