//! Proves the finds, and keeps each that makes its window cheaper than the rules before it do.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::finds::regroupings;
use super::generalize::{Claim, Find};
use super::setups::{AllSetups, Loaded, is_proved};
use super::term::Term;
use super::vocabulary::Word;
use super::windows::{Window, unit_cost};
use super::write::{Writer, name_of};
use crate::error::Result;
use crate::rules::lang::Tables;
use crate::verify::prove::Prover;

/// So many finds are proved at once. It is fixed, so that the result is the same for any number of threads.
const BATCH: usize = 8;
/// Stands for a rule's name until it has one.
const UNNAMED: &str = "<name>";

/// A find, with what it was found for.
pub struct Candidate<'c> {
    pub find: Find,
    pub loaded: &'c Loaded,
    pub words: &'c [Word],
}

/// One rule or tile of the output, perhaps for several orders of its operands.
pub struct Discovery {
    pub name: String,
    pub identity: String,
    pub declarations: String,
    /// The cost that it takes off its window.
    pub gain: u32,
}

/// What became of the finds.
#[derive(Default)]
pub struct Admitted {
    pub discoveries: Vec<Discovery>,
    pub dropped: BTreeMap<Dropped, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dropped {
    AlreadyGiven,
    /// The selector does not reach the cheaper code by it.
    Unreached,
    Unproved,
}

impl Admitted {
    fn drop(&mut self, find: &Find, why: Dropped) {
        tracing::debug!(?why, find.identity);
        *self.dropped.entry(why).or_default() += 1;
    }
}

/// Takes the `candidates` in order. `after_batch` is told how many more are done.
pub fn admit(candidates: &[Candidate<'_>], prover: &Prover, after_batch: impl Fn(usize)) -> Result<Admitted> {
    let mut admitted = Admitted::default();
    if candidates.is_empty() {
        return Ok(admitted);
    }
    let (setups, mut text, mut names) = (AllSetups::load()?, String::new(), BTreeMap::<String, u32>::new());
    for batch in candidates.chunks(BATCH) {
        let prove = |candidate: &Candidate<'_>| candidate.proved(&text, &setups, prover);
        let proofs: Vec<Result<String, Dropped>> = batch.par_iter().with_max_len(1).map(prove).collect();
        for (Candidate { find, loaded, .. }, proved) in batch.iter().zip(proofs) {
            let Ok(unnamed) = proved.inspect_err(|&why| admitted.drop(find, why)) else { continue };
            let stem = name_of(&find.window.term, &loaded.tables);
            let name = format!(
                "found-{stem}{}",
                names.get(&stem).map_or(String::new(), |count| format!("-{}", count + 1))
            );
            let declarations = unnamed.replace(UNNAMED, &name);
            let (before, after) = (loaded.with(&text)?, loaded.with(&format!("{text}{declarations}\n"))?);
            match gain(&find.window, &before, &after) {
                Some(gain) => {
                    *names.entry(stem).or_default() += 1;
                    text += &format!("{declarations}\n");
                    admitted.discoveries.push(Discovery {
                        name,
                        identity: find.identity.clone(),
                        declarations,
                        gain,
                    });
                }
                None => admitted.drop(find, Dropped::AlreadyGiven),
            }
        }
        after_batch(batch.len());
    }
    Ok(admitted)
}

/// How much cheaper `window` gets, if that is half an instruction or more.
fn gain(window: &Window, before: &Tables, after: &Tables) -> Option<u32> {
    window.price(before).checked_sub(window.price(after)).filter(|&gain| gain >= unit_cost(before) / 2)
}

impl Candidate<'_> {
    /// The most general claim that is proved, as text that any processor can load. It comes after the `earlier` rules.
    fn proved(&self, earlier: &str, setups: &AllSetups, prover: &Prover) -> Result<String, Dropped> {
        let (Self { find, loaded, words }, tables) = (self, &self.loaded.tables);
        let current = &loaded.with(earlier).map_err(|_| Dropped::Unreached)?;
        if find.window.price(current) < find.cost + unit_cost(tables) / 2 {
            return Err(Dropped::AlreadyGiven);
        }
        let claims = find.claims(&find.window.machine(tables));
        let writer = |claim, is_of_any_width| Writer { tables, words, find, claim, is_of_any_width };
        let writers = claims.iter().flat_map(|claim| [writer(claim, true), writer(claim, false)]);
        let plainest =
            writer(claims.last().ok_or(Dropped::Unproved)?, false).declaration(UNNAMED, &find.window.term);
        let with_it = loaded.with(&format!("{earlier}{plainest}")).ok();
        with_it.and_then(|with_it| gain(&find.window, current, &with_it)).ok_or(Dropped::Unreached)?;

        let holds = |text: &String| loaded.with(text).is_ok_and(|tables| is_proved(&[tables], prover));
        let mut attempts = writers.filter(|writer| !writer.is_of_any_width || writer.can_be_of_any_width());
        let declarations = attempts.find_map(|writer| {
            let others = regroupings(&writer.claim.pattern)
                .into_iter()
                .filter(|other| self.gains(&writer, other, current));
            let patterns = [writer.claim.pattern.clone()].into_iter().chain(others);
            let text =
                Vec::from_iter(patterns.map(|pattern| writer.declaration(UNNAMED, &pattern))).join("\n");
            tracing::trace!(text, "trying");
            Some(text).filter(holds)
        });
        let declarations = declarations.ok_or(Dropped::Unproved)?;
        let indented = declarations.replace('\n', "\n  ");
        Ok(match &setups.condition(&declarations, tables, prover)[..] {
            [] => declarations,
            [test] => format!("(when {test}\n  {indented})"),
            tests => format!("(when (and {})\n  {indented})", tests.join(" ")),
        })
    }

    /// Whether the claim needs `other` as a pattern of its own.
    fn gains(&self, writer: &Writer<'_>, other: &Term, current: &Tables) -> bool {
        let Claim { pattern, inputs, variables, .. } = writer.claim;
        let leaves = inputs.iter().enumerate().map(|(index, input)| Term::Input(index, input.width));
        let leaves =
            Vec::from_iter(leaves.chain(variables.iter().map(|&(bits, width)| Term::Constant(bits, width))));
        let window = Window { term: other.with_inputs(&leaves), ..self.find.window.clone() };
        let [own, both] = [vec![pattern], vec![pattern, other]].map(|patterns| {
            self.loaded.with(
                &Vec::from_iter(patterns.into_iter().map(|it| writer.declaration(UNNAMED, it))).join("\n"),
            )
        });
        own.ok().zip(both.ok()).is_some_and(|(own, both)| {
            gain(&window, &own, &both).and(gain(&window, current, &both)).is_some()
        })
    }
}
