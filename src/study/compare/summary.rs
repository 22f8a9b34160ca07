//! The results for one processor, side by side.

use std::collections::BTreeMap;

use super::{EGRAPH, GREEDY, Row, SELECTION_DAG, Table};
use crate::compile::Measures;
use crate::study::explain::RuleName;

pub struct Comparison<'r> {
    pub cpu: &'r str,
    /// A row of each variant, for its name and its options.
    pub variants: Vec<&'r Row>,
    /// The position of the variant that ratios are to.
    pub baseline: usize,
    /// The index of the measure that decides wins and losses.
    pub decisive: usize,
    /// By function, then by variant.
    pub functions: Vec<Vec<Option<&'r Row>>>,
}

/// What became of the functions in which a variant chose a rule.
#[derive(Default)]
pub struct Payoff {
    pub functions: usize,
    /// Those of them in which the reference did without the rule, and what the variant saved there.
    pub new_in: usize,
    pub saved: i64,
}

impl<'r> Comparison<'r> {
    /// One for each processor. Without a `baseline`, it is SelectionDAG where that ran, and else greedy.
    pub fn all(rows: &'r [Row], baseline: Option<&str>) -> Vec<Self> {
        let mut by_cpu = BTreeMap::<_, Vec<_>>::new();
        rows.iter().for_each(|row| by_cpu.entry(&*row.cpu).or_default().push(row));
        by_cpu.into_iter().map(|(cpu, rows)| Self::new(cpu, &rows, baseline)).collect()
    }

    fn new(cpu: &'r str, rows: &[&'r Row], baseline: Option<&str>) -> Self {
        let mut variants: Vec<&Row> = Vec::new();
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for &row in rows {
            let known = variants.iter().position(|first| first.variant == row.variant);
            let position = known.unwrap_or(variants.len());
            variants.extend(known.is_none().then_some(row));
            let function = functions.entry((&row.file, &row.function)).or_default();
            function.resize(function.len().max(position + 1), None);
            function[position] = Some(row);
        }
        let mut functions: Vec<_> = functions.into_values().collect();
        functions.iter_mut().for_each(|function| function.resize(variants.len(), None));
        let mut comparison = Self { cpu, variants, baseline: 0, decisive: 0, functions };
        let mut preferred = baseline.into_iter().chain([SELECTION_DAG, GREEDY]);
        comparison.baseline = preferred.find_map(|name| comparison.position(name)).unwrap_or(0);
        let decisive = comparison.measures().next().unwrap_or(0);
        Self { decisive, ..comparison }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|first| first.variant == name)
    }

    pub fn name(&self, variant: usize) -> &'r str {
        &self.variants[variant].variant
    }

    /// The indices of the measures that some row has.
    pub fn measures(&self) -> impl Iterator<Item = usize> {
        let rows = self.functions.iter().flatten().flatten();
        (0..Measures::NAMES.len())
            .filter(move |&index| rows.clone().any(|row| row.measures.get(index).is_some()))
    }

    /// A variant's figure and the baseline's, for each function that has both.
    pub fn pairs(&self, variant: usize, measure: usize) -> impl Iterator<Item = (u64, u64)> {
        self.functions.iter().filter_map(move |rows| {
            Some((rows[variant]?.measures.get(measure)?, rows[self.baseline]?.measures.get(measure)?))
        })
    }

    /// One is added on both sides, since a figure can be 0.
    pub fn ratio((own, baseline): (u64, u64)) -> f64 {
        (own as f64 + 1.0) / (baseline as f64 + 1.0)
    }

    /// Counts of functions, and the mean of each measure over those that no variant failed on.
    pub fn means(&self) -> Table {
        let mut table = self.table(self.cpu);
        let rows = |variant: usize| self.functions.iter().filter_map(move |rows| rows[variant]);
        self.add(&mut table, "measured", |variant| {
            Some(rows(variant).filter(|row| row.error.is_none()).count())
        });
        self.add(&mut table, "failed", |variant| {
            Some(rows(variant).filter(|row| row.error.is_some()).count())
        });
        self.add(&mut table, "proved optimal", |variant| {
            let bounded = || rows(variant).filter(|row| row.measures.lower_bound.is_some());
            bounded()
                .next()
                .map(|_| bounded().filter(|row| row.measures.lower_bound == row.measures.cost).count())
        });
        let common =
            self.functions.iter().filter(|rows| rows.iter().flatten().all(|row| row.error.is_none()));
        let mean_of = |variant: usize, figure: &dyn Fn(&Row) -> Option<f64>| {
            mean(common.clone().filter_map(|rows| figure(rows[variant]?))).map(|mean| format!("{mean:.2}"))
        };
        for measure in self.measures() {
            let figure = |row: &Row| Some(row.measures.get(measure)? as f64);
            let name = format!("mean {}", Measures::NAMES[measure].replace('_', " "));
            self.add(&mut table, &name, |variant| mean_of(variant, &figure));
        }
        self.add(&mut table, "mean selection ms", |variant| {
            mean_of(variant, &|row| Some(row.seconds? * 1e3))
        });
        table
    }

    /// Geometric means of the ratios to the baseline, and counts of wins and losses.
    pub fn ratios(&self) -> Table {
        let mut table = self.table(&format!("ratio to {}", self.name(self.baseline)));
        for measure in self.measures() {
            self.add(&mut table, &Measures::NAMES[measure].replace('_', " "), |variant| {
                let logarithms = self.pairs(variant, measure).map(|pair| Self::ratio(pair).ln());
                mean(logarithms).map(|mean| format!("{:.4}", mean.exp()))
            });
        }
        for (word, order) in [("wins", std::cmp::Ordering::Less), ("losses", std::cmp::Ordering::Greater)] {
            self.add(&mut table, &format!("{word} in {}", Measures::NAMES[self.decisive]), |variant| {
                Some(
                    self.pairs(variant, self.decisive).filter(|(own, other)| own.cmp(other) == order).count(),
                )
            });
        }
        table
    }

    /// What a variant's rules are judged against: greedy for the plain e-graph, and that for the others.
    pub fn reference(&self, variant: usize) -> Option<usize> {
        let names = if self.name(variant) == EGRAPH { &[GREEDY][..] } else { &[EGRAPH, GREEDY] };
        names.iter().find_map(|name| self.position(name)).filter(|_| self.name(variant) != GREEDY)
    }

    /// Each rule that the variant chose, those that saved most first.
    pub fn payoffs(&self, variant: usize, reference: usize) -> Vec<(&'r RuleName, Payoff)> {
        let mut payoffs = BTreeMap::<_, Payoff>::new();
        for rows in &self.functions {
            let (Some(own), Some(other)) = (rows[variant], rows[reference]) else { continue };
            let figures = own.measures.get(self.decisive).zip(other.measures.get(self.decisive));
            for used in &own.rules {
                let payoff = payoffs.entry(&used.rule).or_default();
                payoff.functions += 1;
                if let Some((own, theirs)) =
                    figures.filter(|_| other.rules.iter().all(|also| also.rule != used.rule))
                {
                    payoff.new_in += 1;
                    payoff.saved += theirs as i64 - own as i64;
                }
            }
        }
        let mut payoffs: Vec<_> = payoffs.into_iter().collect();
        payoffs.sort_by_key(|(_, payoff)| std::cmp::Reverse((payoff.saved, payoff.new_in)));
        payoffs
    }

    fn table(&self, corner: &str) -> Table {
        Table::new([corner].into_iter().chain(self.variants.iter().map(|first| &*first.variant)), 1)
    }

    /// Adds a row, unless no variant has a figure for it.
    fn add<T: ToString>(&self, table: &mut Table, name: &str, figure: impl Fn(usize) -> Option<T>) {
        let cells: Vec<_> = (0..self.variants.len()).map(figure).collect();
        if cells.iter().any(Option::is_some) {
            let cells =
                cells.into_iter().map(|cell| cell.map_or("-".to_owned(), |figure| figure.to_string()));
            table.rows.push([name.to_owned()].into_iter().chain(cells).collect());
        }
    }
}

fn mean(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = numbers.fold((0u32, 0.0), |(count, sum), number| (count + 1, sum + number));
    (count > 0).then(|| sum / f64::from(count))
}
