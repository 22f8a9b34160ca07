//! Reads the test cases in the comment at the top of a piglit program.

use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Case {
    /// `name`, `kernel_name`, `global_size` and so on.
    pub settings: BTreeMap<String, String>,
    pub inputs: Vec<Argument>,
    pub outputs: Vec<Argument>,
}

#[derive(Clone)]
pub struct Argument {
    pub position: usize,
    pub is_buffer: bool,
    is_float: bool,
    is_signed: bool,
    /// A vector of three takes the room of four.
    is_padded: bool,
    /// Of one element.
    pub bytes: usize,
    /// The bits of each element; none for `NULL`.
    pub values: Vec<u64>,
    tolerance: f64,
    is_in_ulps: bool,
}

/// The `[config]` section gives the defaults of each `[test]`.
pub fn cases(source: &str) -> Vec<Case> {
    let header = source
        .split_once("/*!")
        .and_then(|(_, rest)| rest.split_once("!*/"))
        .map_or("", |(inside, _)| inside);
    let lines = header.lines().map(|line| line.split('#').next().unwrap().trim());
    let joined = lines.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
    let (mut defaults, mut cases) = (Case::default(), Vec::new());
    for line in joined.lines() {
        if line == "[test]" {
            cases.push(defaults.clone());
        }
        let case = cases.last_mut().unwrap_or(&mut defaults);
        match line.split_once(':').map(|(key, value)| (key.trim(), value.trim())) {
            Some(("arg_in", value)) => case.inputs.push(Argument::parse(value)),
            Some(("arg_out", value)) => case.outputs.push(Argument::parse(value)),
            Some((key, value)) => _ = case.settings.insert(key.into(), value.into()),
            None => {}
        }
    }
    cases
}

impl Case {
    /// A size in each dimension; those that the case does not use are 1.
    pub fn sizes(&self, key: &str) -> Option<[u32; 3]> {
        let dimensions = self.settings.get("dimensions").map_or(1, |count| count.parse().unwrap());
        let mut given = self.settings.get(key)?.split_whitespace().take(dimensions);
        Some([(); 3].map(|()| given.next().map_or(1, |size| size.parse::<u32>().unwrap().max(1))))
    }
}

impl Argument {
    /// Reads `0 buffer float4[2] 1.0 ... tolerance 2 ulp` or `1 int 7`.
    fn parse(text: &str) -> Self {
        let (text, tolerance) = text.split_once("tolerance").unwrap_or((text, "0"));
        let mut words = text.split_whitespace().peekable();
        let position = words.next().unwrap().parse().unwrap();
        let is_buffer = words.next_if_eq(&"buffer").is_some();
        let ty = words.next().unwrap().trim_end_matches(']');
        let (ty, length) = ty.split_once('[').map_or((ty, 1), |(ty, length)| (ty, length.parse().unwrap()));
        let element = ty.trim_end_matches(|character: char| character.is_ascii_digit());
        let count = length * ty[element.len()..].parse().unwrap_or(1);
        let bytes = match element.trim_start_matches('u') {
            "char" => 1,
            "short" | "half" => 2,
            "int" | "float" => 4,
            _ => 8,
        };
        let is_float = matches!(element, "half" | "float" | "double");
        let listed = words.filter(|&word| word != "repeat" && word != "NULL");
        let listed: Vec<u64> =
            listed.map(|word| if is_float { float(word, bytes) } else { integer(word, bytes) }).collect();
        let mut values: Vec<u64> = listed.into_iter().cycle().take(count).collect();
        let is_padded = is_buffer && ty.ends_with('3');
        if is_padded {
            values = values.chunks(3).flat_map(|three| [three, &[0]].concat()).collect();
        }
        Self {
            position,
            is_padded,
            is_buffer,
            is_float,
            is_signed: !element.starts_with('u'),
            bytes,
            values,
            tolerance: tolerance.split_whitespace().next().unwrap().parse().unwrap(),
            is_in_ulps: tolerance.contains("ulp"),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(self.bytes)).collect()
    }

    /// The first element of `buffer` that is not within the tolerance.
    pub fn first_miss(&self, buffer: &[u8]) -> Option<String> {
        assert!(buffer.len() >= self.values.len() * self.bytes);
        let found = buffer
            .chunks(self.bytes)
            .map(|bytes| bytes.iter().rev().fold(0, |high, &low| high << 8 | u64::from(low)));
        let mut pairs =
            self.values.iter().zip(found).enumerate().filter(|(index, _)| !self.is_padded || index % 4 != 3);
        let (index, (expected, found)) =
            pairs.find(|&(_, (&expected, found))| !self.is_near(expected, found))?;
        Some(format!("element {index} is {found:#x}, not {expected:#x}"))
    }

    fn is_near(&self, expected: u64, found: u64) -> bool {
        let sign = 1 << (8 * self.bytes - 1);
        // The position of a value among all those of its type.
        let rank = |bits: u64| match i128::from(bits & !sign) {
            magnitude if bits & sign == 0 => magnitude,
            magnitude if self.is_float => -magnitude,
            magnitude if self.is_signed => magnitude - i128::from(sign),
            _ => bits.into(),
        };
        let [a, b] = [expected, found].map(|bits| match self.bytes {
            2 => half::f16::from_bits(bits as u16).to_f64(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        });
        match self.is_float {
            true if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
            true if !self.is_in_ulps => a == b || (a - b).abs() <= self.tolerance,
            _ => (rank(expected) - rank(found)).abs() as f64 <= self.tolerance,
        }
    }
}

fn integer(word: &str, bytes: usize) -> u64 {
    let digits = word.trim_start_matches(['-', '+']).to_lowercase();
    let magnitude = digits.strip_prefix("0x").map_or(digits.parse(), |hex| u64::from_str_radix(hex, 16));
    let magnitude = magnitude.unwrap_or_else(|_| panic!("`{word}` is not an integer"));
    (if word.starts_with('-') { magnitude.wrapping_neg() } else { magnitude }) & u64::MAX >> (64 - 8 * bytes)
}

fn float(word: &str, bytes: usize) -> u64 {
    let value = match word.to_lowercase().split_once("0x") {
        Some((sign, hex)) => {
            let (digits, exponent) = hex.split_once('p').unwrap_or((hex, "0"));
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            let exponent = exponent.parse::<i32>().unwrap() - 4 * fraction.len() as i32;
            let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).unwrap() as f64;
            // In two steps, since the power alone may be out of range.
            let magnitude = mantissa * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
            if sign == "-" { -magnitude } else { magnitude }
        }
        None => word.parse().unwrap_or_else(|_| panic!("`{word}` is not a float")),
    };
    match bytes {
        2 => half::f16::from_f64(value).to_bits().into(),
        4 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}
