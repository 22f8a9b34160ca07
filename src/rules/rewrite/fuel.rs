//! Bounds the work that eager rules do for one node.
//!
//! At the outer limits every rule stops, and what is left may be unselectable. A user's rule that feeds
//! itself is turned off well before them, so the built-in rules can still finish the job.

use crate::error::Error;
use crate::rules::lang::{Place, Rule};

/// Rules may call on rules this deeply while one node is built. A rule that undoes another stops here.
const MAX_DEPTH: u32 = 48;
/// Rules that may fire while one node is built; a 128-bit division needs a few thousand.
const MAX_REWRITES: u32 = 20_000;
/// The same for a user's rule that fires within its own result. Cutting 1,024 bits into words stays inside both.
const MAX_USERS_DEPTH: u32 = 24;
const MAX_REPEATS: u32 = 64;

#[derive(Debug, Default)]
pub struct Fuel {
    depth: u32,
    spent: u32,
    /// The user's rules whose results are being built, outermost first.
    open: Vec<Place>,
    /// Times that one of those fired again.
    repeats: u32,
    stopped: Vec<Place>,
    /// The first rule that was found to be ill typed.
    pub fault: Option<Error>,
}

impl Fuel {
    pub fn allows(&self, rule: &Rule) -> bool {
        self.remains() && !self.stopped.contains(&rule.place)
    }

    pub fn remains(&self) -> bool {
        self.depth == 0 || self.depth < MAX_DEPTH && self.spent < MAX_REWRITES
    }

    pub(super) fn enter(&mut self, rule: &Rule, is_users: bool) {
        if self.depth == 0 {
            (self.spent, self.repeats) = (0, 0);
        }
        (self.spent, self.depth) = (self.spent + 1, self.depth + 1);
        let is_repeat = is_users && self.open.contains(&rule.place);
        self.repeats += u32::from(is_repeat);
        let runs_away = is_repeat && (self.depth >= MAX_USERS_DEPTH || self.repeats >= MAX_REPEATS);
        self.open.extend(is_users.then_some(rule.place));
        self.stopped.extend(runs_away.then_some(rule.place));
        if runs_away || !self.remains() {
            tracing::warn!(rule = rule.name, "rules keep rewriting one value; do two undo each other?");
        }
    }

    pub(super) fn leave(&mut self, is_users: bool) {
        self.depth -= 1;
        self.open.truncate(self.open.len() - usize::from(is_users));
    }
}
