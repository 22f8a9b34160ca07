//! The control-flow graph: an order for its blocks, and its loops.

use super::BlockId;

#[derive(Debug)]
pub struct Cfg {
    pub successors: Vec<Vec<BlockId>>,
    pub predecessors: Vec<Vec<BlockId>>,
    /// Reverse postorder: each block comes after its predecessors, back edges aside.
    pub order: Vec<BlockId>,
    /// The position of each block in `order`.
    pub rank: Vec<u32>,
    /// The header of the innermost loop around each block. A header is in its own loop.
    innermost: Vec<Option<BlockId>>,
    /// For each header, that of the next loop out.
    enclosing: Vec<Option<BlockId>>,
}

/// Why a control-flow graph is refused, and at which block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    Unreachable(BlockId),
    /// It heads a loop that can be entered elsewhere too.
    Irreducible(BlockId),
}

impl Cfg {
    /// Block 0 is the entry.
    pub fn new(successors: Vec<Vec<BlockId>>) -> Result<Self, Defect> {
        let count = successors.len();
        let mut predecessors = vec![Vec::new(); count];
        for (block, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&target| predecessors[target].push(BlockId::new(block)));
        }
        let order = reverse_postorder(&successors);
        let mut rank = vec![u32::MAX; count];
        order.iter().zip(0..).for_each(|(&block, position)| rank[block] = position);
        if let Some(block) = rank.iter().position(|&position| position == u32::MAX) {
            return Err(Defect::Unreachable(BlockId::new(block)));
        }
        let mut cfg = Self {
            successors,
            predecessors,
            order,
            rank,
            innermost: vec![None; count],
            enclosing: vec![None; count],
        };
        for position in (0..count).rev() {
            cfg.find_loop(cfg.order[position])?;
        }
        Ok(cfg)
    }

    /// Finds the loop that `header` heads, if any, by walking back from its back edges. Inner loops have been found
    /// already, and the walk jumps over each.
    fn find_loop(&mut self, header: BlockId) -> Result<(), Defect> {
        let mut pending: Vec<_> = self.predecessors[header]
            .iter()
            .copied()
            .filter(|&from| self.is_back_edge(from, header))
            .collect();
        if !pending.is_empty() {
            self.innermost[header] = Some(header);
        }
        while let Some(block) = pending.pop() {
            let outermost = self.loops_around(block).last().unwrap_or(block);
            if self.rank[outermost] < self.rank[header] {
                return Err(Defect::Irreducible(header));
            }
            if outermost != header {
                let link =
                    if self.innermost[block].is_some() { &mut self.enclosing } else { &mut self.innermost };
                link[outermost] = Some(header);
                pending.extend(&self.predecessors[outermost]);
            }
        }
        Ok(())
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.rank[from] >= self.rank[to]
    }

    /// The headers of the loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost[block], |&header| self.enclosing[header])
    }

    pub fn loop_holds(&self, header: BlockId, block: BlockId) -> bool {
        self.loops_around(block).any(|other| other == header)
    }

    /// The headers of the loops that hold `from` but not `to`, innermost first.
    pub fn loops_left(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = BlockId> {
        self.loops_around(from).take_while(move |&header| !self.loop_holds(header, to))
    }
}

fn reverse_postorder(successors: &[Vec<BlockId>]) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(successors.len());
    let mut seen = vec![false; successors.len()];
    let mut path = vec![(BlockId(0), 0)];
    seen[0] = true;
    while let Some((block, next)) = path.last_mut() {
        match successors[block.index()].get(*next) {
            Some(&successor) => {
                *next += 1;
                if !std::mem::replace(&mut seen[successor], true) {
                    path.push((successor, 0));
                }
            }
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cfg(edges: &[&[u32]]) -> Result<Cfg, Defect> {
        Cfg::new(edges.iter().map(|targets| targets.iter().copied().map(BlockId).collect()).collect())
    }

    #[test]
    fn loops_nest() {
        let cfg = cfg(&[&[1], &[2], &[2, 3], &[1, 4], &[]]).unwrap();
        let around = |block| cfg.loops_around(BlockId(block)).map(|header| header.0).collect::<Vec<_>>();
        assert_eq!([0, 1, 2, 3, 4].map(around), [vec![], vec![1], vec![2, 1], vec![1], vec![]]);
        assert_eq!(cfg.loops_left(BlockId(2), BlockId(3)).collect::<Vec<_>>(), [BlockId(2)]);
    }

    #[test]
    fn defects_are_found() {
        assert_eq!(cfg(&[&[1, 2], &[2], &[1]]).unwrap_err(), Defect::Irreducible(BlockId(1)));
        assert_eq!(cfg(&[&[], &[0]]).unwrap_err(), Defect::Unreachable(BlockId(1)));
    }
}
