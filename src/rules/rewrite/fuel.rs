//! Bounds the rewriting that building one node can set off, since rules may undo each other.
//!
//! At the overall limits every rule stops, and what is left may be unselectable. A user's rule that keeps
//! matching its own result is turned off well before that, so the built-in rules can still finish the job.

use crate::error::Error;
use crate::rules::lang::{Place, Rule};

/// How deeply rule applications may nest while one node is built. Two rules that undo each other stop here.
const MAX_DEPTH: u32 = 48;
/// Rules that may fire while one node is built; a 128-bit division needs a few thousand.
const MAX_REWRITES: u32 = 20_000;
/// The depth at which a user's rule that fires within its own result is turned off.
const MAX_USERS_DEPTH: u32 = 24;
/// How often users' rules may do that for one node. Splitting 1,024 bits into words stays within both limits.
const MAX_REPEATS: u32 = 64;

/// The rewriting done so far for the node that is being built.
#[derive(Debug, Default)]
pub struct Fuel {
    depth: u32,
    spent: u32,
    /// The user's rules whose results are being built, outermost first.
    open: Vec<Place>,
    /// How often one of those fired again.
    repeats: u32,
    /// The user's rules that have been turned off.
    stopped: Vec<Place>,
    /// The first rule that was found to be ill typed.
    pub fault: Option<Error>,
}

impl Fuel {
    pub fn allows(&self, rule: &Rule) -> bool {
        self.remains() && !self.stopped.contains(&rule.place)
    }

    /// Whether the overall limits allow another rewrite.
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
