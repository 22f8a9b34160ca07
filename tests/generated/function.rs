//! A function of LLVM IR in a form that is easy to build, and to shrink.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// 1 for a scalar.
    pub count: u32,
    pub bits: u32,
    pub is_float: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub arguments: Vec<Argument>,
    pub lines: Vec<Line>,
    /// The value that is returned, if there is one.
    pub result: Option<(Type, String)>,
    pub attributes: &'static str,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: String,
    /// With its attributes, as in `i8 inreg signext`.
    pub ty: String,
}

/// An instruction or a label.
#[derive(Clone, Debug)]
pub struct Line {
    /// The name that it defines, and the type unless that is a structure.
    pub def: Option<(String, Option<Type>)>,
    pub text: String,
}

impl Type {
    pub const fn integer(bits: u32) -> Self {
        Self { count: 1, bits, is_float: false }
    }

    pub const fn float(bits: u32) -> Self {
        Self { count: 1, bits, is_float: true }
    }

    pub const fn times(self, count: u32) -> Self {
        Self { count, ..self }
    }

    pub fn width(self) -> u32 {
        self.count * self.bits
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { count: count @ 2.., .. } => write!(f, "<{count} x {}>", self.times(1)),
            Self { is_float: false, bits, .. } => write!(f, "i{bits}"),
            Self { bits: 16, .. } => f.write_str("half"),
            Self { bits: 32, .. } => f.write_str("float"),
            Self { .. } => f.write_str("double"),
        }
    }
}

impl Function {
    pub fn text(&self, name: &str) -> String {
        let arguments: Vec<_> =
            self.arguments.iter().map(|each| format!("{} {}", each.ty, each.name)).collect();
        let (ty, value) = match &self.result {
            Some((ty, value)) => (ty.to_string(), format!(" {value}")),
            None => ("void".into(), String::new()),
        };
        let mut text =
            format!("define {ty} @{name}({}) {}{{\nentry:\n", arguments.join(", "), self.attributes);
        for line in &self.lines {
            text += &match &line.def {
                Some((name, _)) => format!("  {name} = {}\n", line.text),
                None if line.text.ends_with(':') => format!("{}\n", line.text),
                None => format!("  {}\n", line.text),
            };
        }
        text + &format!("  ret {ty}{value}\n}}\n")
    }

    /// Each has fewer instructions: one of them has become an argument, or the result.
    pub fn smaller(&self) -> Vec<Self> {
        let mut all = Vec::new();
        // Only the values of the last block are sure to be defined at the return.
        let last_block = self.lines.iter().rposition(|line| line.text.ends_with(':')).unwrap_or(0);
        for (index, line) in self.lines.iter().enumerate() {
            let Some((name, Some(ty))) = &line.def else { continue };
            for bank in ["", " inreg"] {
                let mut other = self.clone();
                other.lines.remove(index);
                other.arguments.push(Argument { name: name.clone(), ty: format!("{ty}{bank}") });
                all.push(other);
            }
            if index >= last_block {
                let lines = self.lines[..=index].to_vec();
                all.push(Self { lines, result: Some((*ty, name.clone())), ..self.clone() });
            }
        }
        all.iter_mut().for_each(Self::remove_dead_code);
        all.retain(|other| other.lines.len() < self.lines.len());
        all.sort_by_key(|other| other.lines.len());
        all
    }

    pub fn remove_dead_code(&mut self) {
        for index in (0..self.lines.len()).rev() {
            if self.lines[index].def.as_ref().is_some_and(|(name, _)| !self.uses(name)) {
                self.lines.remove(index);
            }
        }
        self.arguments = self.arguments.iter().filter(|each| self.uses(&each.name)).cloned().collect();
    }

    fn uses(&self, name: &str) -> bool {
        self.result.as_ref().is_some_and(|(_, value)| value == name)
            || self.lines.iter().any(|line| line.text.split([' ', ',', ')']).any(|word| word == name))
    }
}
