//! What `run` and `check` share: their options, and the way from any input to generic MIR.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::compile::{as_strs, header, is_mir, machine_arguments, translate};
use super::files::Input;
use super::llc::Llc;
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::mir::Module;
use crate::{Selection, Selector, target};

#[derive(Debug, clap::Args)]
pub struct Shared {
    /// The processor, such as gfx1100 or gfx942 [default: the input's `; cpu:` line or target-cpu]
    #[arg(long)]
    pub cpu: Option<String>,
    #[command(flatten)]
    pub settings: Settings,
    /// Threads to use; the output is the same with any number [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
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
}

impl<'f> Frontend<'f> {
    pub fn new(options: &'f Shared) -> Result<Self> {
        super::start_threads(options.jobs)?;
        options.cpu.as_deref().map(target::for_processor).transpose()?;
        let selector = options.settings.selector()?;
        Ok(Self { options, selector, selectors: Mutex::default(), llc: OnceLock::new() })
    }

    pub fn llc(&self) -> Result<&Llc> {
        self.llc.get_or_init(|| Llc::find(self.options.llc.as_deref())).as_ref().map_err(Error::clone)
    }

    pub fn generic(&self, input: &Input) -> Result<Generic> {
        let cpu = self.options.cpu.as_deref().or(input.text().ok().and_then(|text| header(text, "cpu")));
        if let Some(cpu) = cpu.filter(|cpu| target::for_processor(cpu).is_err()) {
            return Err(Error::unsupported(format!("cannot select for {cpu}"))
                .help("choose another processor with --cpu"));
        }
        let (name, text) = match is_mir(input)? {
            true => (input.name.clone(), input.text()?.to_owned()),
            false => (format!("{} (as generic MIR)", input.name), translate(input, cpu, self.llc()?)?),
        };
        Module::parse(&text).map_err(|error| error.in_file(&name, &text))?;
        let new = || Arc::new(cpu.into_iter().fold(self.selector.clone(), Selector::with_cpu));
        let mut selectors = self.selectors.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Generic {
            name,
            text,
            selector: Arc::clone(selectors.entry(cpu.map(str::to_owned)).or_insert_with(new)),
        })
    }

    /// The selected code after the last of llc's passes that work on SSA form.
    pub fn optimize(&self, selection: &Selection) -> Result<String> {
        let machine = machine_arguments(&selection.stats().cpu, selection.mir())?;
        let passes = [
            "-x",
            "mir",
            "-start-before=finalize-isel",
            "-stop-after=si-shrink-instructions",
            "-verify-machineinstrs",
        ];
        let output = self.llc()?.run(&[&as_strs(&machine)[..], &passes].concat(), selection.mir().as_bytes());
        let output = output.map_err(|complaint| {
            Error::refuted(format!("llc turned down the selected code:\n{complaint}"))
        })?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}
