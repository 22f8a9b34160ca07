//! Finds the classes of sizes that a claim's guards and computed numbers tell apart.
//!
//! Two sizes are in different classes if some probe is 0 for only one of them. With one open size, every
//! value is tried. With several, each is moved through all its values while the others stay, and that is done
//! again from each class that this reaches.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::probes::{Evaluator, ProbeRole, Probes};
use super::{SizeSpace, Sizes, TOO_MANY};

/// A bound on the probes evaluated for one claim.
const MAX_EVALUATIONS: usize = 400_000_000;

/// A property of some sizes. For each one that occurs, the solvers get sizes that have it.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Property {
    /// For each probe, whether it is nonzero.
    Class(Vec<bool>),
    /// The value of one probe, clamped to -2..=2. This finds the sizes on both sides of a boundary.
    Reading(usize, i8),
}

/// The classes of sizes found so far for one claim.
pub struct SizeClasses<'s> {
    pub(super) space: &'s SizeSpace<'s>,
    pub(super) probes: Probes<'s>,
    pub(super) evaluator: Evaluator,
    /// By axis: the values that no requirement on that axis alone rules out.
    pub(super) values: Vec<Vec<i128>>,
    seen: FxHashSet<Vec<bool>>,
    /// The first sizes found in each class, still to be searched from, whether the claim applies there or
    /// not.
    pending: VecDeque<Sizes>,
    /// For each property, the smallest sizes with it at which the claim applies; `None` if usual sizes have
    /// it.
    smallest: FxHashMap<Property, Option<Sizes>>,
}

impl<'s> SizeClasses<'s> {
    pub fn new(space: &'s SizeSpace<'s>) -> Self {
        let (probes, mut evaluator) = (Probes::new(space), Evaluator::new(space.origins.len()));
        let mut values = Vec::new();
        for (position, &axis) in space.axes.iter().enumerate() {
            let own = probes
                .all
                .iter()
                .filter(|it| it.role == ProbeRole::Requirement && it.axes & !(1 << position) == 0);
            let (own, mut sizes, mut allowed) =
                (Vec::from_iter(own), space.start(), axis.kind.values(&probes.numbers));
            allowed.retain(|&value| {
                space.set(&mut sizes, axis, value);
                evaluator.move_to(&sizes);
                own.iter().all(|probe| evaluator.value(probe) != 0)
            });
            values.push(allowed);
        }
        let (seen, pending, smallest) = Default::default();
        Self { space, probes, evaluator, values, seen, pending, smallest }
    }

    /// Returns the sizes to add to the `usual` ones so that every [`Property`] found is checked.
    pub fn representatives(&mut self, usual: &[Sizes]) -> Result<Vec<Sizes>, &'static str> {
        let (space, mut start) = (self.space, self.space.start());
        for (&axis, values) in space.axes.iter().zip(&self.values) {
            let Some(&least) = values.first() else { return Ok(Vec::new()) };
            space.set(&mut start, axis, least);
        }
        for sizes in usual {
            let readings = self.readings(sizes);
            self.note(sizes, &readings, true);
        }
        self.pending.push_front(start);

        let (mut lines, mut work) = (FxHashSet::default(), 0);
        while let Some(from) = self.pending.pop_front() {
            for position in 0..space.axes.len() {
                let mut line: Vec<_> = space.coordinates(&from).collect();
                line.remove(position);
                if lines.insert((position, line)) {
                    work += self.follow(from.clone(), position);
                }
            }
            if work > MAX_EVALUATIONS {
                return Err(TOO_MANY);
            }
        }
        Ok(self.smallest.values().flatten().cloned().collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// Moves one axis through its values, and notes each change. Returns how many probes that evaluated.
    fn follow(&mut self, mut sizes: Sizes, position: usize) -> usize {
        let all = self.probes.all.iter().enumerate();
        let moving: Vec<_> =
            all.filter(|(_, probe)| probe.axes >> position & 1 != 0).map(|it| it.0).collect();
        let mut readings = self.readings(&sizes);
        for step in 0..self.values[position].len() {
            self.space.set(&mut sizes, self.space.axes[position], self.values[position][step]);
            self.evaluator.move_to(&sizes);
            let mut has_changed = step == 0;
            for &probe in &moving {
                let reading = self.reading(probe);
                has_changed |= std::mem::replace(&mut readings[probe], reading) != reading;
            }
            if has_changed {
                self.note(&sizes, &readings, false);
            }
        }
        moving.len() * self.values[position].len()
    }

    fn reading(&self, probe: usize) -> i8 {
        self.evaluator.value(&self.probes.all[probe]).clamp(-2, 2) as i8
    }

    fn readings(&mut self, sizes: &Sizes) -> Vec<i8> {
        self.evaluator.move_to(sizes);
        (0..self.probes.all.len()).map(|probe| self.reading(probe)).collect()
    }

    /// Records the properties of `sizes`, whose probes have these `readings`, and queues them if their class
    /// is new.
    fn note(&mut self, sizes: &Sizes, readings: &[i8], is_usual: bool) {
        let with_roles = || self.probes.all.iter().map(|probe| probe.role).zip(readings.iter().copied());
        let class: Vec<_> =
            with_roles().map(|(role, reading)| role == ProbeRole::Distance || reading != 0).collect();
        if !self.seen.contains(&class) {
            self.seen.insert(class.clone());
            self.pending.push_back(sizes.clone());
        }
        if with_roles().any(|(role, reading)| role == ProbeRole::Requirement && reading == 0) {
            return;
        }
        let total =
            |sizes: &Sizes| self.space.coordinates(sizes).fold(0i128, |sum, it| sum.saturating_add(it.1));
        let each = readings.iter().enumerate().map(|(probe, &reading)| Property::Reading(probe, reading));
        for found in each.chain([Property::Class(class)]) {
            let known = self.smallest.entry(found).or_insert_with(|| (!is_usual).then(|| sizes.clone()));
            if let Some(known) = known.as_mut().filter(|known| total(sizes) < total(known)) {
                known.clone_from(sizes);
            }
        }
    }
}
