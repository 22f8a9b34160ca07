//! The bit patterns of LLVM's constants.

/// The low 128 bits of `i32 -1`, `i1 true` or a bare `7`, in two's complement.
pub fn integer_bits(text: &str) -> Option<u128> {
    match text.rsplit([' ', '\t']).next()? {
        "true" => Some(1),
        "false" => Some(0),
        digits => digits.parse::<i128>().map(|value| value as u128).or_else(|_| digits.parse()).ok(),
    }
}

/// The bits of `float 1.5`, `half 0xH3C00` or `float 0x3FF8000000000000`.
pub fn float_bits(text: &str) -> Option<u128> {
    let (kind, number) = text.split_once([' ', '\t']).map(|(kind, number)| (kind, number.trim_ascii()))?;
    if let Some(hex) = number.strip_prefix("0xH").or_else(|| number.strip_prefix("0xR")) {
        return u16::from_str_radix(hex, 16).ok().map(u128::from);
    }
    // The low 64 bits come first.
    if let Some(hex) = number.strip_prefix("0xL").filter(|hex| hex.len() == 32) {
        return u128::from_str_radix(hex, 16).ok().map(|swapped| swapped.rotate_left(64));
    }
    // Every other constant is written as the double of the same value.
    let double = match number.strip_prefix("0x") {
        Some(hex) => f64::from_bits(u64::from_str_radix(hex, 16).ok()?),
        None => number.parse().ok()?,
    };
    let bits = double.to_bits();
    Some(match kind {
        "double" => bits.into(),
        // A cast would quiet a signalling NaN.
        "float" if double.is_nan() => (bits >> 63 << 31 | 0x7f80_0000 | bits >> 29 & 0x7f_ffff).into(),
        "float" => (double as f32).to_bits().into(),
        "half" => half::f16::from_f64(double).to_bits().into(),
        "bfloat" => half::bf16::from_f64(double).to_bits().into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_keep_their_bits() {
        assert_eq!(float_bits("float -1.600000e+01"), Some(0xc180_0000));
        assert_eq!(float_bits("float 0x7FF4000020000000"), Some(0x7fa0_0001));
        assert_eq!(float_bits("double 0x4000000000000"), Some(0x4_0000_0000_0000));
        assert_eq!(float_bits("half 0xH3C00"), Some(0x3c00));
        assert_eq!(float_bits("fp128 0xL00000000000000013FFF000000000000"), Some(0x3fff << 112 | 1));
        assert_eq!(float_bits("fp128 0xL00"), None);
        assert_eq!(integer_bits("i8 -1"), Some(u128::MAX));
        assert_eq!(integer_bits("i1 true"), Some(1));
    }
}
