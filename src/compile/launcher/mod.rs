//! `eggsel cc`: does what a clang command would do, with eggsel generating the device code.
//!
//! LLVM generates code in two of the programs that clang's driver runs.
//!
//! | Program | eggsel |
//! |---|---|
//! | the front end, `clang -cc1` | asks the driver for its jobs and runs them, with that one writing IR (`front_end`) |
//! | lld, for `-fgpu-rdc`, `-flto` and the new offload driver | stands in for it where the driver looks first (`linker`) |

mod forward;
mod front_end;
mod job;
mod linker;
mod record;
mod stand_in;

use std::ffi::{OsStr, OsString};
use std::io::{IsTerminal, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs, io};

use super::cleanup::{Scratch, run_to_end};
use super::{Driver, Input, Product, fallback_notes};
use crate::error::{Error, Result};
use crate::registry;
use crate::select::target::Target;

pub use stand_in::LinkerCall;

use forward::Forwarded;
use job::{Job, JobKind};

pub struct Launcher<'l> {
    pub driver: &'l Driver,
    /// The compiler and its arguments.
    pub command: &'l [OsString],
    /// The folder that keeps each module's IR.
    pub record: Option<&'l Path>,
    /// Prints a line on standard error.
    pub note: fn(&str),
}

/// What the compiler's driver answers when it is asked for its jobs.
struct Plan {
    status: ExitStatus,
    messages: Vec<u8>,
    jobs: Vec<Job>,
}

impl Launcher<'_> {
    /// Returns the exit status. `own_command` is eggsel's whole command line, which the linker's stand-in reads again.
    pub fn launch(&self, own_command: &[OsString]) -> Result<u8> {
        let scratch = Scratch::new()?;
        stand_in::install(&scratch, own_command)?;
        let Plan { status, messages, jobs } = self.plan(&scratch)?;
        if !status.success() && self.mentions_a_device() {
            if memchr::memmem::find(&messages, b"-fdriver-only").is_none() {
                _ = io::stderr().write_all(&messages);
                return Ok(exit_code(status));
            }
            self.leave_to_llvm(
                Error::unsupported(format!("{} does not list its jobs", self.command[0].display()))
                    .help("COMPILER must be clang 15 or later; or pass --fallback to eggsel"),
            )?;
        }
        let kinds: Vec<JobKind> = jobs.iter().map(Job::kind).collect();
        if kinds.iter().all(|kind| *kind == JobKind::Other) || self.has_argument("-###") {
            drop(scratch);
            return Err(cannot_run(&self.command[0], &self.compiler(&[]).exec()));
        }
        let links = kinds.iter().any(|kind| matches!(kind, JobKind::DeviceLink | JobKind::OffloadLink));
        if kinds.contains(&JobKind::DeferredCode) && !links && !self.has_argument("-emit-llvm") {
            (self.note)("note: the link generates this device code, so run that through `eggsel cc` too");
        }
        // The driver writes a file of its own for some links, so it runs those itself.
        let needs_replay = |(job, kind): (&Job, &JobKind)| match kind {
            JobKind::DeviceCode(_) => true,
            JobKind::DeviceLink => !Path::new(&job.program).starts_with(scratch.path()),
            _ => false,
        };
        if jobs.iter().zip(&kinds).any(needs_replay) {
            _ = io::stderr().write_all(&messages);
            return Ok(self.replay(&jobs, &scratch));
        }
        jobs.iter().try_for_each(|job| self.check_stand_in_is_reached(job))?;
        run(stand_in::with_environment(&mut self.compiler(&[]), &scratch)).map(exit_code)
    }

    fn compiler(&self, first_arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.command[0]);
        command.args(first_arguments).args(self.default_triple()).args(&self.command[1..]);
        command
    }

    /// clang cannot name a processor that only eggsel knows, so `--cpu` does, and that gives the target too.
    fn default_triple(&self) -> Option<String> {
        let entry = registry::for_processor(self.driver.cpu()?).filter(|_| !self.is_front_end())?;
        Some(format!("--target={}", entry.target.default_triple()))
    }

    fn is_front_end(&self) -> bool {
        self.command.get(1).is_some_and(|first| first == "-cc1")
    }

    fn plan(&self, scratch: &Scratch) -> Result<Plan> {
        if self.is_front_end() {
            let job = Job { program: self.command[0].clone(), arguments: self.arguments() };
            return Ok(Plan { status: ExitStatus::default(), messages: Vec::new(), jobs: vec![job] });
        }
        let (mut compiler, log) = (self.compiler(&["-fdriver-only"]), scratch.path().join("jobs"));
        stand_in::with_environment(&mut compiler, scratch)
            .env("CC_PRINT_OPTIONS", "1")
            .env("CC_PRINT_OPTIONS_FILE", &log);
        let answer = run_to_end(compiler.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()));
        let answer = answer.map_err(|error| cannot_run(&self.command[0], &error))?;
        let jobs = Job::read_log(&fs::read(log).unwrap_or_default());
        Ok(Plan { status: answer.status, messages: answer.stderr, jobs })
    }

    /// The compiler's arguments, with those of its response files.
    fn arguments(&self) -> Vec<OsString> {
        job::expand_response_files(&self.command[1..])
    }

    fn has_argument(&self, wanted: &str) -> bool {
        self.arguments().iter().any(|argument| argument == wanted)
    }

    /// A guess, for a compiler that gives no jobs.
    fn mentions_a_device(&self) -> bool {
        let architectures =
            registry::TARGETS.iter().filter_map(|entry| entry.target.default_triple().split('-').next());
        let words: Vec<&str> = architectures.chain(["offload-arch", "gpu-arch", "hip-link"]).collect();
        let mentions = |argument: &OsString| {
            let text = argument.to_string_lossy();
            text.starts_with('-') && words.iter().any(|word| text.contains(word)) || text.ends_with("hip")
        };
        self.driver.cpu().is_some() || self.arguments().iter().any(mentions)
    }

    /// Runs the jobs as the driver would, and returns the first status that is not 0.
    fn replay(&self, jobs: &[Job], scratch: &Scratch) -> u8 {
        let (mut first_failure, mut missing) = (None, Vec::<&OsStr>::new());
        for job in jobs {
            if job.arguments.iter().any(|argument| missing.contains(&&**argument)) {
                missing.extend(job.output());
                continue;
            }
            let status = self.run_job(job, scratch).unwrap_or_else(|error| {
                (self.note)(&error.to_string());
                1
            });
            if status != 0 {
                first_failure.get_or_insert(status);
                missing.extend(job.output());
                // An old output would look up to date.
                job.output()
                    .filter(|path| Path::new(path).is_file())
                    .into_iter()
                    .for_each(|path| _ = fs::remove_file(path));
                // The other processors' jobs would repeat the messages.
                if jobs.iter().any(|job| job.has("-aux-triple")) {
                    break;
                }
            }
        }
        first_failure.unwrap_or(0)
    }

    fn run_job(&self, job: &Job, scratch: &Scratch) -> Result<u8> {
        let job = &self.with_colour(job);
        let status = match job.kind() {
            JobKind::DeviceCode(product) => self.generate(job, product, scratch)?,
            JobKind::DeviceLink if !Path::new(&job.program).starts_with(scratch.path()) => {
                self.link(job, scratch.path())?
            }
            _ => {
                self.check_stand_in_is_reached(job)?;
                exit_code(run(stand_in::with_environment(&mut job.command(), scratch))?)
            }
        };
        if let Some(tool) = job.tool_name().filter(|_| status != 0) {
            let compiler = Path::new(&self.command[0]).file_name().unwrap_or_default().display();
            (self.note)(&format!(
                "{compiler}: error: {tool} command failed with exit code {status} (use -v to see invocation)"
            ));
        }
        Ok(status)
    }

    /// The driver wrote to a pipe when it made the plan, and so asked for no colour.
    fn with_colour(&self, job: &Job) -> Job {
        let mut job = job.clone();
        let is_chosen =
            || self.arguments().iter().any(|argument| argument.to_string_lossy().contains("-color"));
        if job.has("-cc1") && io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none() && !is_chosen()
        {
            job.arguments.push("-fcolor-diagnostics".into());
        }
        job
    }

    /// Fails with `reason`, or with `--fallback` says that LLVM selects.
    fn leave_to_llvm(&self, reason: Error) -> Result<()> {
        if !self.driver.falls_back() {
            return Err(reason);
        }
        (self.note)(&format!("note: the device code fell back to LLVM's own selector: {}", reason.reason()));
        Ok(())
    }

    /// Compiles one module of IR for `target`, and records it. `launch_folder` is the scratch folder of the whole command.
    fn compile(
        &self,
        module: &Input,
        target: &dyn Target,
        forwarded: Forwarded,
        product: Product,
        launch_folder: &Path,
    ) -> Result<Vec<u8>> {
        let driver = forwarded.driver(self.driver, target)?;
        if let Some(folder) = self.record {
            record::record(module, &driver, folder, self.command, launch_folder)?;
        }
        let (bytes, selection) = driver.compile(module, product)?;
        fallback_notes(&selection).for_each(|line| (self.note)(&line));
        Ok(bytes)
    }
}

fn run(command: &mut Command) -> Result<ExitStatus> {
    run_to_end(command).map(|output| output.status).map_err(|error| cannot_run(command.get_program(), &error))
}

fn cannot_run(program: &OsStr, error: &io::Error) -> Error {
    Error::invalid(format!("cannot run {}: {}", PathBuf::from(program).display(), error.kind()))
        .help("give its path, or add its folder to PATH; eggsel's own options go before the compiler")
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
}
