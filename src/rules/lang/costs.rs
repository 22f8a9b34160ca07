//! The declarations that change the cost of what is already declared.

use std::ops::DerefMut;

use super::form::{Form, Parsed};
use super::{Names, Tables};

/// With three levels of loop, a heavier weight could overflow a cost.
const MAX_LOOP_WEIGHT: u32 = 16;

impl Tables {
    /// Reads `(cost NAMES N)` or `(extra-cost NAMES N)`. If `is_strict`, each name must stand for something.
    pub(super) fn set_cost(&mut self, word: &str, names: &Form, cost: &Form, is_strict: bool) -> Parsed<()> {
        let cost = u32::from(cost.number::<u16>()?);
        let (what, mut priced): (_, Vec<(&str, &mut u32)>) = if word == "cost" {
            let instructions = self.instructions.iter_mut().map(DerefMut::deref_mut);
            ("instruction", instructions.map(|each| (&*each.name, &mut each.cost)).collect())
        } else {
            let tiles =
                self.tiles.iter_mut().map(DerefMut::deref_mut).map(|each| (&*each.name, &mut each.cost));
            let immediates = self.immediates.iter_mut().map(|each| (&*each.name, &mut each.cost));
            ("tile, copy or immediate", tiles.chain(immediates).collect())
        };
        for name in names.as_list().unwrap_or(std::slice::from_ref(names)) {
            let text = name.atom()?;
            let glob =
                Names::new([text]).map_err(|error| super::form::Mistake { place: name.place, error })?;
            // A glob does not reprice what is free, such as a subregister copy. Its exact name does.
            let is_named =
                |known: &str, old: u32| known == text || (old > 0 || word != "cost") && glob.matches(known);
            let mut is_known = false;
            for (_, old) in priced.iter_mut().filter(|(known, old)| is_named(known, **old)) {
                (**old, is_known) = (cost, true);
            }
            if is_strict && !is_known {
                let unknown = name.unknown(what, text, priced.iter().map(|(known, _)| *known));
                return Err(unknown.help(
                    "`eggsel rules` lists the names; `(when FEATURE ...)` keeps a cost to some processors",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn set_loop_weight(&mut self, weight: &Form) -> Parsed<()> {
        let number = weight.number().ok().filter(|number| (1..=MAX_LOOP_WEIGHT).contains(number));
        self.loop_weight = number.ok_or_else(|| weight.expected(&format!("1 to {MAX_LOOP_WEIGHT}")))?;
        Ok(())
    }
}
