//! Other covers to take patches from. Each is area flow under a guess that the first cover did not make.

use super::search::Search;
use super::settle::{Policy, Settler};
use super::{Cover, Slot, Standing};

#[derive(Clone, Copy, Debug)]
pub enum Guess {
    /// No value is shared, so none is made just because others were expected to pay for it.
    NothingShared,
    /// Each phi is in its last location, and each value serves every slot of the cover that could read it.
    PhisMoved,
    /// Only what the cover does without is shared, as a packed operation is by its halves. Copies are shunned.
    OthersShared,
}

/// With [`Guess::OthersShared`], a copy counts this many times.
const SHUNNED_COPY: u8 = 4;

impl Guess {
    pub const ALL: [Self; 3] = [Self::NothingShared, Self::PhisMoved, Self::OthersShared];
}

impl Search<'_> {
    /// `None` if the phis cannot be where `guess` puts them.
    pub fn rival(&self, guess: Guess) -> Option<Cover> {
        let (problem, components) = (self.settler.problem, self.settler.components);
        let slots = (0..problem.slot_count()).map(Slot::new);
        let (mut phi_options, mut copy_weight) = (self.phi_options.clone(), 1);
        let uses: Vec<u16> = match guess {
            Guess::NothingShared => slots.map(|_| 1).collect(),
            Guess::PhisMoved => {
                phi_options = problem.phis.iter().map(|options| options.len() as u8 - 1).collect();
                slots.map(|slot| problem.expected_uses[slot].max(self.possible_readers(slot))).collect()
            }
            Guess::OthersShared => {
                copy_weight = SHUNNED_COPY;
                slots.map(|slot| if self.is_live(slot) { 1 } else { 2 }).collect()
            }
        };
        let settler = Settler::new(problem, components, &phi_options);
        let mut rival = Search::seeded(settler, Policy::Guessed { uses: &uses, copy_weight }, phi_options)?;
        rival.swap_each();
        Some(rival.finish())
    }

    /// Roughly: the candidates of one slot are nearly always neighbours.
    fn possible_readers(&self, slot: Slot) -> u16 {
        let users =
            self.settler.components.users(slot).iter().map(|&id| &self.settler.problem.candidates[id]);
        let mut last = None;
        let readers = users.filter(|user| {
            self.is_live(user.slot)
                && user.standing != Standing::Copy
                && last.replace(user.slot) != Some(user.slot)
        });
        readers.count().try_into().unwrap_or(u16::MAX)
    }
}
