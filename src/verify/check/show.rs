//! Values in reports, in a form that an `expect:` line can have.

/// Takes pairs of a number and the mask of its open bits. A digit with an open bit is shown as `?`.
pub fn show(values: impl IntoIterator<Item = (u128, u128)>) -> String {
    let number = |(bits, unknown): (u128, u128)| {
        let digits = (128 - (bits | unknown | 1).leading_zeros()).div_ceil(4);
        let digit = |at: u32| {
            char::from_digit((bits >> (4 * at) & 15) as u32, 16).filter(|_| unknown >> (4 * at) & 15 == 0)
        };
        format!("0x{}", (0..digits).rev().map(|at| digit(at).unwrap_or('?')).collect::<String>())
    };
    match &values.into_iter().map(number).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        all => format!("({})", all.join(",")),
    }
}

/// The first value in which two runs differ, each with its open bits.
pub fn first_difference(what: &str, input: (u128, u128), selected: (u128, u128)) -> String {
    format!("first difference: {what}\n    input:    {}\n    selected: {}", show([input]), show([selected]))
}
