//! What the user asks of llc's runs.

use crate::error::{Error, Result};

/// llc's options that would change which of its passes run, or what it reads and writes.
const RESERVED: [&str; 13] = [
    "o",
    "x",
    "filetype",
    "start-before",
    "start-after",
    "stop-before",
    "stop-after",
    "run-pass",
    "passes",
    "global-isel",
    "global-isel-abort",
    "fast-isel",
    "enable-new-pm",
];
/// llc's options that selection must know of too, each with eggsel's own.
const REPLACED: [(&str, &str); 3] =
    [("mcpu", "--cpu"), ("mattr", "--mattr"), ("fp-contract", "--fp-contract")];

#[derive(Clone, Debug, Default)]
pub struct LlcSettings {
    pub contraction: Contraction,
    /// Whether LLVM's verifier runs after every pass. It always reads the selected code, and the final instructions.
    pub verifies: bool,
    /// From 0 to 3. llc's default is 2.
    pub level: Option<u8>,
    /// Such as `+wavefrontsize64`. llc adds them to each function's `target-features`, where selection reads them.
    pub features: Vec<String>,
    pub arguments: Vec<String>,
}

/// Which products may be fused with a sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Contraction {
    /// Those that the IR marks, with `contract` or as `llvm.fmuladd`.
    #[default]
    Marked,
    /// All.
    All,
}

/// The name of one of llc's options, and its value if it has one.
pub fn name_and_value(option: &str) -> (&str, Option<&str>) {
    let option = option.trim_start_matches('-');
    option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)))
}

impl LlcSettings {
    /// The options for a run that stops before selection.
    pub fn early_options(&self) -> Vec<String> {
        let features = self.features.iter().map(|feature| format!("-mattr={feature}"));
        let level = self.level.map(|level| format!("-O{level}"));
        self.arguments.iter().cloned().chain(features).chain(level).collect()
    }

    /// The options for a run that ends in assembly or an object.
    pub fn options(&self) -> Vec<String> {
        let late = [
            (self.contraction == Contraction::All, "-fp-contract=fast"),
            (self.verifies, "-verify-machineinstrs"),
        ];
        let late = late.into_iter().filter(|&(is_wanted, _)| is_wanted).map(|(_, option)| option.to_owned());
        self.early_options().into_iter().chain(late).collect()
    }

    /// Refuses what is malformed, and the arguments that would undo the hand-off or one of its `remedies`.
    pub fn check(&self, remedies: &[String]) -> Result<()> {
        if let Some(level @ 4..) = self.level {
            return Err(Error::invalid(format!("llc has no level {level}")).help("give one from 0 to 3"));
        }
        if let Some(feature) = self.features.iter().find(|feature| !feature.starts_with(['+', '-'])) {
            return Err(Error::invalid(format!("the feature `{feature}` has no sign"))
                .help(format!("write `+{feature}` or `-{feature}`")));
        }
        if let Some(first) = self.arguments.first().filter(|first| !first.starts_with('-')) {
            return Err(Error::invalid(format!("`{first}` is not an option of llc"))
                .help(format!("write it with its dash, as in `--llc-arg=-{first}`")));
        }
        let is_off =
            |value: Option<&str>| value.is_some_and(|text| text == "0" || text.eq_ignore_ascii_case("false"));
        for argument in self.arguments.iter().filter(|argument| argument.starts_with('-')) {
            let (name, value) = name_and_value(argument);
            let is_undone = |remedy: &&String| {
                let (own, own_value) = name_and_value(remedy);
                own == name && is_off(own_value) != is_off(value)
            };
            let help = if RESERVED.contains(&name) {
                "leave it out: eggsel decides which of llc's passes run, and what they write".to_owned()
            } else if let Some((_, own)) = REPLACED.iter().find(|&&(replaced, _)| replaced == name) {
                format!("selection must know of it too, so use eggsel's `{own}`")
            } else if let Some(remedy) = remedies.iter().find(is_undone) {
                format!("leave it out: without `{remedy}`, llc makes wrong code or none")
            } else {
                continue;
            };
            return Err(Error::invalid(format!("llc cannot be given `{argument}`")).help(help));
        }
        Ok(())
    }

    /// `generic`, with the flags that these settings give to every instruction.
    pub fn flagged(&self, generic: String) -> String {
        let flagged = |line: &str| {
            let opcode = [" G_FADD ", " G_FSUB ", " G_FMUL "].iter().find_map(|opcode| line.find(opcode));
            match opcode.map(|at| line.split_at(at)) {
                Some((before, after)) if !before.contains(" contract") => {
                    [before, " contract", after].concat()
                }
                _ => line.to_owned(),
            }
        };
        match self.contraction {
            Contraction::Marked => generic,
            Contraction::All => generic.split_inclusive('\n').map(flagged).collect(),
        }
    }
}
