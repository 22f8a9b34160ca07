//! From the name of a processor, or what a module says of itself, to a target.

use super::Target;
use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::registry;
use crate::rules::lang;

fn targets() -> impl Iterator<Item = &'static dyn Target> {
    registry::TARGETS.iter().map(|entry| entry.target)
}

/// A processor, and maybe settings of its features, as in `gfx942:sramecc+:xnack-`.
pub struct TargetId<'t> {
    pub processor: &'t str,
    settings: Vec<&'t str>,
}

impl<'t> TargetId<'t> {
    pub fn parse(text: &'t str) -> Self {
        let mut parts = text.split(':');
        Self { processor: parts.next().unwrap_or(text), settings: parts.collect() }
    }

    /// The options that tell llc of the settings.
    pub fn llc_options(&self) -> impl Iterator<Item = String> {
        let option = |setting: &&str| {
            let name = setting.strip_suffix(['+', '-'])?;
            Some(format!("-mattr={}{name}", &setting[name.len()..]))
        };
        self.settings.iter().filter_map(option)
    }

    fn check_settings(&self, target: &dyn Target) -> Result<()> {
        let own = lang::processor_lines(target.name()).iter().filter(|line| line.name == self.processor);
        let mut unset: Vec<&str> =
            own.flat_map(|line| &line.features).filter_map(|name| name.strip_suffix("-support")).collect();
        let help = match &unset[..] {
            [] => "it has none; give its name alone".to_owned(),
            names => format!("it takes `{}`, once each and followed by + or -", names.join("` and `")),
        };
        for setting in &self.settings {
            let name = setting.strip_suffix(['+', '-']);
            let Some(position) = unset.iter().position(|&known| Some(known) == name) else {
                return Err(
                    Error::invalid(format!("{} has no setting `{setting}`", self.processor)).help(help)
                );
            };
            unset.remove(position);
        }
        Ok(())
    }
}

/// The target whose files describe the processor of the target id `cpu`.
pub fn for_processor(cpu: &str) -> Result<&'static dyn Target> {
    let id @ TargetId { processor, .. } = TargetId::parse(cpu);
    let target = registry::for_processor(processor).map(|entry| entry.target).ok_or_else(|| {
        let known = processors();
        let nearest =
            known.iter().min_by_key(|name| strsim::damerau_levenshtein(&processor.to_lowercase(), name));
        Error::invalid(format!("unknown processor `{processor}`")).help(format!(
            "did you mean `{}`? eggsel knows {}. With `compile --fallback`, llc compiles for any other that it knows",
            nearest.map_or("", String::as_str),
            known.join(", ")
        ))
    })?;
    id.check_settings(target).map(|()| target)
}

pub fn no_processor() -> Error {
    Error::invalid("the input names no processor")
        .help(format!("pass --cpu with one of {}", processors().join(", ")))
}

/// The processor that `wanted` or else the module names, and its target, if the module is for its architecture.
pub fn choose_processor<'n>(
    wanted: Option<&'n str>,
    module: &IrModule<'n>,
) -> Result<(&'n str, &'static dyn Target)> {
    if let Some(triple) = module.triple.filter(|triple| for_triple(triple).is_none()) {
        let triples: Vec<_> = targets().map(|target| format!("`{}`", target.default_triple())).collect();
        return Err(Error::invalid(format!("the input is for another architecture, `{triple}`"))
            .help(format!("compile the source again for {}", triples.join(" or "))));
    }
    let cpu = wanted.or_else(|| module.processor()).ok_or_else(no_processor)?;
    let (processor, target) = (TargetId::parse(cpu).processor, for_processor(cpu)?);
    module
        .triple
        .map_or(Ok(()), |triple| check_triple(target, processor, triple))
        .map(|()| (processor, target))
}

pub fn for_triple(triple: &str) -> Option<&'static dyn Target> {
    targets().find(|&target| accepts_triple(target, triple))
}

fn accepts_triple(target: &dyn Target, triple: &str) -> bool {
    triple.split('-').next() == target.default_triple().split('-').next()
}

pub fn check_triple(target: &dyn Target, processor: &str, triple: &str) -> Result<()> {
    if accepts_triple(target, triple) {
        return Ok(());
    }
    Err(Error::invalid(format!("the input is for `{triple}`, and {processor} is of another architecture"))
        .help(format!(
            "choose another processor, or compile the source again for `{}`",
            target.default_triple()
        )))
}

pub fn processors() -> Vec<String> {
    targets().flat_map(processors_of).collect()
}

pub fn processors_of(target: &dyn Target) -> Vec<String> {
    lang::processors(target.name())
}

/// One processor for each set of features.
pub fn distinct_processors() -> Vec<String> {
    targets().flat_map(|target| lang::distinct_processors(target.name())).collect()
}
