//! Runs z3 and cvc5, and stops them at the time limit.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use super::smt::Query;

/// The time limit counts processor time, but a solver is also stopped after this many times as much real
/// time.
const MAX_SLOWDOWN: u32 = 8;

#[derive(Debug, PartialEq)]
pub enum Answer {
    Unsat,
    /// A value for each of [`Query::variables`].
    Sat(Vec<u128>),
    Unknown,
}

/// How much solver time a query gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Patience {
    /// Each solver in turn, with the full time limit.
    Full,
    /// One solver, with a quarter of the time limit.
    Little,
    /// Like `Little`, for an abstracted obligation: a model would mean nothing, so none is asked for.
    Shortcut,
}

/// The solvers that were found on the `PATH`.
#[derive(Default)]
pub struct Solvers {
    /// Each program's name and version.
    pub found: Vec<(&'static str, String)>,
    pub time_limit: Duration,
    /// Running z3 processes to reuse, since starting one takes longer than most queries.
    idle: Mutex<Vec<Process>>,
}

impl Solvers {
    pub fn find(time_limit: Duration) -> Self {
        let probe = |program: &'static str| {
            let output = Command::new(program).arg("--version").stdin(Stdio::null()).output().ok()?;
            let text = String::from_utf8_lossy(&output.stdout);
            let version = text.split_whitespace().skip_while(|&word| word != "version").nth(1)?;
            Some((program, version.to_owned()))
        };
        Self { found: ["z3", "cvc5"].into_iter().filter_map(probe).collect(), time_limit, ..Self::default() }
    }

    /// Returns the first answer that a solver gives. cvc5 goes first on floats, and z3 otherwise.
    pub fn ask(&self, query: &Query, patience: Patience) -> Answer {
        let mut programs: Vec<_> = self.found.iter().map(|found| found.0).collect();
        if query.has_floats {
            programs.reverse();
        }
        programs.truncate(if patience == Patience::Full { 2 } else { 1 });
        tracing::trace!(query.text);
        let wanted = if patience == Patience::Shortcut { &[][..] } else { &query.variables };
        let start = Instant::now();
        let answer = |program: &str| {
            let _span = tracing::debug_span!("solve", program, ?patience).entered();
            // If the better-suited solver timed out, the other answers soon or not at all.
            let is_short = patience != Patience::Full || start.elapsed() >= self.time_limit;
            let limit = self.time_limit / if is_short { 4 } else { 1 };
            match program {
                "z3" => self.ask_z3(&query.text, wanted, limit),
                _ => {
                    Process::start("cvc5", &["--lang=smt2", strategy(query)])?.ask(&query.text, wanted, limit)
                }
            }
        };
        programs.into_iter().find_map(answer).unwrap_or(Answer::Unknown)
    }

    fn ask_z3(&self, text: &str, wanted: &[usize], limit: Duration) -> Option<Answer> {
        let idle = self.idle.lock().ok()?.pop();
        let process = idle.or_else(|| Process::start("z3", &["-in", "-smt2"]))?;
        let answer = process.ask(text, wanted, limit)?;
        process.input.send("(reset)\n".into()).ok()?;
        self.idle.lock().ok()?.push(process);
        Some(answer)
    }
}

/// Returns the cvc5 option that suits `query`.
fn strategy(query: &Query) -> &'static str {
    match query {
        Query { has_floats: true, .. } => "--fp-exp",
        // Wide products are beyond a SAT solver, and often easy as integers.
        Query { multiplies: true, .. } => "--solve-bv-as-int=sum",
        _ => "--bitblast=eager",
    }
}

/// A running solver. A thread serves each pipe, so a solver that hangs cannot block the caller.
struct Process {
    child: Child,
    input: Sender<String>,
    lines: Receiver<String>,
}

impl Process {
    fn start(program: &str, arguments: &[&str]) -> Option<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let (mut stdin, stdout) = (child.stdin.take()?, child.stdout.take()?);
        let ((input, texts), (output, lines)) = (channel::<String>(), channel());
        std::thread::spawn(move || texts.iter().try_for_each(|text| stdin.write_all(text.as_bytes())));
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| output.send(line))
        });
        Some(Self { child, input, lines })
    }

    /// Returns the processor time used so far, if `/proc` has it. Linux counts in hundredths of a second.
    fn processor_time(&self) -> Option<Duration> {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id())).ok()?;
        let user_and_system = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let ticks: Option<u64> = user_and_system.map(|field| field.parse::<u64>().ok()).sum();
        Some(Duration::from_millis(10 * ticks?))
    }

    /// Sends a query, and reads the values of the `wanted` variables if it is satisfiable. Returns `None` on
    /// a timeout or any other reply; the process must then be dropped.
    fn ask(&self, text: &str, wanted: &[usize], limit: Duration) -> Option<Answer> {
        let (start, used) = (Instant::now(), self.processor_time());
        // Counting processor time keeps the verdicts the same on a busy machine.
        let spent = || match used.zip(self.processor_time()) {
            Some((before, now)) => now.saturating_sub(before).max(start.elapsed() / MAX_SLOWDOWN),
            None => start.elapsed(),
        };
        let line = || loop {
            match self.lines.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) if spent() < limit => {}
                received => return received.ok(),
            }
        };
        self.input.send(text.to_owned()).ok()?;
        match line()?.trim() {
            "unsat" => return Some(Answer::Unsat),
            "sat" => {}
            other => {
                tracing::debug!(other, "a solver gave no answer");
                return None;
            }
        }
        let value = |variable: &usize| {
            self.input.send(format!("(get-value (v{variable}))\n")).ok()?;
            let line = line()?;
            let (base, digits) = line.split_once('#')?.1.trim_end_matches([')', ' ']).split_at_checked(1)?;
            u128::from_str_radix(digits, if base == "x" { 16 } else { 2 }).ok()
        };
        wanted.iter().map(value).collect::<Option<_>>().map(Answer::Sat)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
