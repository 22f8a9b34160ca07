//! The way from any input to generic MIR, and from selected code to what llc or a back end makes of it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::compile::input::Input;
use crate::compile::hand_off::{resume, translate};
use crate::llvm::llc::Llc;
use crate::compile::generic::{Origin, generic_name};
use crate::cli::settings::Selecting;
use crate::compile::sniff::{back_end, is_mir};
use crate::error::{Error, Result};
use crate::llvm::mir::Module;
use crate::select::target;
use crate::select::target::{Assembly, Source};
use crate::{Selection, Selector};

#[derive(Debug, clap::Args)]
pub struct Shared {
    #[command(flatten)]
    pub selecting: Selecting,
    /// The llc to run [default: llc-22 or llc, from PATH]
    #[arg(long, value_name = "PATH")]
    pub llc: Option<PathBuf>,
}

pub struct Frontend<'f> {
    options: &'f Shared,
    selector: Selector,
    /// By processor, since each file may name its own.
    selectors: Mutex<BTreeMap<Option<String>, Arc<Selector>>>,
    llc: OnceLock<Result<Llc>>,
}

pub struct Generic {
    /// What errors call it.
    pub name: String,
    pub text: String,
    pub selector: Arc<Selector>,
    origin: Option<Origin>,
}

impl Generic {
    /// `error`, at its place in the user's own file where that is known.
    pub fn trace(&self, error: Error) -> Error {
        self.origin.iter().fold(error, |error, origin| origin.trace(error))
    }
}

impl<'f> Frontend<'f> {
    pub fn new(options: &'f Shared) -> Result<Self> {
        let selector = options.selecting.start()?;
        Ok(Self { options, selector, selectors: Mutex::default(), llc: OnceLock::new() })
    }

    /// Whether to leave to llc the functions that cannot be selected.
    pub fn falling_back(mut self, falls_back: bool) -> Self {
        self.selector.falls_back = falls_back;
        self
    }

    pub fn llc(&self) -> Result<&Llc> {
        self.llc.get_or_init(|| Llc::find(self.options.llc.as_deref())).as_ref().map_err(Error::clone)
    }

    pub fn generic(&self, input: &Input) -> Result<Generic> {
        let cpu = self.options.selecting.cpu_for(input);
        if let Some(Err(unknown)) = cpu.map(target::for_processor) {
            return Err(unknown.into_refusal().in_file(&input.name, ""));
        }
        let (name, text, origin) = match (is_mir(input)?, back_end(cpu, input)) {
            (true, _) => (input.name.clone(), input.text()?.to_owned(), None),
            (false, Some(back_end)) => {
                Origin::translate(input, back_end, || Llc::find(self.options.llc.as_deref()))?
            }
            (false, None) => {
                (generic_name(&input.name), translate(input, cpu, self.llc()?, &self.selector)?, None)
            }
        };
        Module::parse(&text).map_err(|error| error.in_file(&name, &text))?;
        let new = || Arc::new(cpu.into_iter().fold(self.selector.clone(), Selector::with_cpu));
        let mut selectors = self.selectors.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Generic {
            name,
            text,
            origin,
            selector: Arc::clone(selectors.entry(cpu.map(str::to_owned)).or_insert_with(new)),
        })
    }

    /// The assembly of `selection`. Only a back end of eggsel's own gives sizes.
    pub fn assemble(&self, selection: &Selection, selector: &Selector) -> Result<Assembly> {
        let cpu = &selection.stats().cpu;
        if let Some(back_end) = target::for_processor(cpu)?.back_end() {
            return back_end.assembly(&Module::parse(selection.mir())?, &|source: Source<'_, '_>| {
                Ok(selector.tables_for(source)?.0)
            });
        }
        let text = resume(self.llc()?, selection, &[]);
        Ok(Assembly {
            text: String::from_utf8_lossy(&text.map_err(|complaint| Error::unsupported(complaint.text))?)
                .into_owned(),
            sizes: Vec::new(),
        })
    }

    /// Whether `--cpu` names a processor that needs no llc.
    pub fn is_standalone(&self) -> bool {
        self.options
            .selecting
            .cpu
            .as_deref()
            .and_then(|cpu| target::for_processor(cpu).ok())
            .is_some_and(|target| !target.uses_llc())
    }

    /// The selected code after the last of llc's passes that work on SSA form.
    pub fn optimize(&self, selection: &Selection) -> Result<String> {
        if !target::for_processor(&selection.stats().cpu)?.uses_llc() {
            return Err(Error::invalid("llc does not know this processor")
                .help("leave out --after-llc: the check runs the final packets"));
        }
        let output = resume(self.llc()?, selection, &["-stop-after=si-shrink-instructions"]);
        let output = output.map_err(|complaint| {
            Error::refuted(format!("llc turned down the selected code:\n{complaint}"))
        })?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}
