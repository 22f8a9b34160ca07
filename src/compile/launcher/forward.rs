//! Turns the options with which a job would generate code into llc's.

use super::job::Job;
use crate::compile::{Contraction, Driver, LlcSettings, name_and_value};
use crate::error::{Error, Result};
use crate::select::target::{self, Target};

/// The front end's options that the IR does not carry, and llc's for each. One that ends in `=` takes a value.
const FRONT_END_OPTIONS: [(&str, &str); 13] = [
    ("-Rpass=", "-pass-remarks="),
    ("-Rpass-missed=", "-pass-remarks-missed="),
    ("-Rpass-analysis=", "-pass-remarks-analysis="),
    ("-debugger-tuning=", "-debugger-tune="),
    ("-gstrict-dwarf", "-strict-dwarf"),
    ("-faddrsig", "-addrsig"),
    ("-ffunction-sections", "-function-sections"),
    ("-fdata-sections", "-data-sections"),
    ("-fno-unique-section-names", "-unique-section-names=0"),
    ("-fno-zero-initialized-in-bss", "-nozero-initialized-in-bss"),
    ("-fstack-size-section", "-stack-size-section"),
    ("-fno-verbose-asm", "-asm-verbose=0"),
    ("-fno-preserve-as-comments", "-preserve-as-comments=0"),
];
/// lld always generates code with these.
const LINKER_DEFAULTS: [&str; 3] = ["-function-sections", "-data-sections", "-addrsig"];

#[derive(Clone, Default)]
pub struct Forwarded {
    cpu: Option<String>,
    settings: LlcSettings,
}

impl Forwarded {
    pub fn of_front_end(job: &Job) -> Self {
        let mut own = Self::default();
        let (mut texts, mut level) = (job.texts(), 0);
        while let Some(text) = texts.next() {
            match text {
                "-target-cpu" => own.cpu = texts.next().map(str::to_owned),
                "-target-feature" => own.settings.features.extend(texts.next().map(str::to_owned)),
                "-mllvm" => own.add(texts.next().unwrap_or("")),
                "-ffp-contract=fast" => own.settings.contraction = Contraction::All,
                "-O0" => level = 0,
                "-O" | "-O1" | "-Og" => level = 1,
                "-O2" | "-Os" | "-Oz" => level = 2,
                "-O3" | "-O4" | "-Ofast" => level = 3,
                _ => {
                    let renamed = |(theirs, llc): &(&str, &str)| {
                        let value = text
                            .strip_prefix(theirs)
                            .filter(|rest| rest.is_empty() || theirs.ends_with('='))?;
                        Some([llc, value].concat())
                    };
                    own.settings.arguments.extend(FRONT_END_OPTIONS.iter().find_map(renamed));
                }
            }
        }
        own.settings.level = Some(level);
        own
    }

    pub fn of_linker(job: &Job) -> Self {
        let mut own = Self::default();
        own.settings.arguments.extend(LINKER_DEFAULTS.map(str::to_owned));
        let (mut texts, mut optimizer_level) = (job.texts(), None::<u8>);
        while let Some(text) = texts.next() {
            match name_and_value(text) {
                _ if !text.starts_with('-') => {}
                ("mllvm", value) => own.add(value.or_else(|| texts.next()).unwrap_or("")),
                ("plugin-opt", value) => match value.or_else(|| texts.next()).unwrap_or("") {
                    option if option.starts_with('-') || option.starts_with("mcpu=") => own.add(option),
                    option => optimizer_level = level_after("O", option).or(optimizer_level),
                },
                (name, _) => {
                    optimizer_level = level_after("lto-O", name).or(optimizer_level);
                    own.settings.level = level_after("lto-CGO", name).or(own.settings.level);
                }
            }
        }
        // Unless it is told otherwise, lld generates code at level 2 or above.
        own.settings.level = own.settings.level.or(optimizer_level.map(|level| level.max(2)));
        own
    }

    /// Takes one of LLVM's own options.
    fn add(&mut self, option: &str) {
        match name_and_value(option) {
            ("mcpu", Some(cpu)) => self.cpu = Some(cpu.to_owned()),
            ("mattr", Some(features)) => {
                self.settings.features.extend(features.split(',').map(str::to_owned))
            }
            ("fp-contract", Some("fast")) => self.settings.contraction = Contraction::All,
            ("fp-contract", _) | ("", None) => {}
            _ => self.settings.arguments.push(option.to_owned()),
        }
    }

    /// `own` has eggsel's own options, which come after the job's and so win.
    pub fn driver(self, own: &Driver, target: &dyn Target) -> Result<Driver> {
        let Self { cpu, mut settings } = self;
        if !target.uses_llc() {
            let processors = target::processors_of(target).join(" or ");
            let cpu = own.cpu().ok_or_else(|| {
                Error::unsupported(format!("eggsel does not compile for {}", cpu.unwrap_or_default()))
                    .help(format!("put `--cpu {processors}` before the compiler"))
            })?;
            return Ok(own.retargeted(Some(cpu.to_owned()), own.settings.clone()).with_fallback(false));
        }
        if own.settings.contraction == Contraction::All {
            settings.contraction = Contraction::All;
        }
        settings.verifies = own.settings.verifies;
        settings.level = own.settings.level.or(settings.level);
        settings.features.extend_from_slice(&own.settings.features);
        settings.arguments.extend_from_slice(&own.settings.arguments);
        Ok(own.retargeted(cpu, settings))
    }
}

fn level_after(prefix: &str, option: &str) -> Option<u8> {
    option.strip_prefix(prefix)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(read: fn(&Job) -> Forwarded, arguments: &str) -> String {
        let Forwarded { cpu, settings } =
            read(&Job { program: "".into(), arguments: arguments.split(' ').map(Into::into).collect() });
        format!("{} {}", cpu.unwrap(), settings.options().join(" "))
    }

    #[test]
    fn the_front_ends_options_become_llcs() {
        let arguments = "-cc1 -Oz -aux-target-cpu x86-64 -target-cpu gfx942 -target-feature -xnack -mllvm -O9 \
            -Rpass-analysis=kernel-resource-usage -ffp-contract=fast -faddrsig-not";
        assert_eq!(
            options(Forwarded::of_front_end, arguments),
            "gfx942 -O9 -pass-remarks-analysis=kernel-resource-usage -mattr=-xnack -O2 -fp-contract=fast"
        );
        assert_eq!(options(Forwarded::of_front_end, "-target-cpu gfx900"), "gfx900 -O0");
    }

    #[test]
    fn the_linkers_options_become_llcs() {
        let with = |more: &str| options(Forwarded::of_linker, &format!("-plugin-opt=mcpu=gfx942 a.o {more}"));
        let start = "gfx942 -function-sections -data-sections -addrsig";
        assert_eq!(with("-plugin-opt=O1"), format!("{start} -O2"));
        assert_eq!(with("--lto-CGO1 --lto-O3"), format!("{start} -O1"));
        assert_eq!(
            with("-mllvm -a --mllvm=-b=1 -plugin-opt -c -plugin-opt=-mattr=+x,-y -plugin-opt=thinlto"),
            format!("{start} -a -b=1 -c -mattr=+x -mattr=-y")
        );
    }
}
