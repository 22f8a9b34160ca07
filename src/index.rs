//! Collections that are flat vectors, and typed indices into them.

use std::cell::Cell;

/// Declares a `u32` index type that vectors accept.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> Self {
                Self::new(index)
            }
        }

        impl From<$name> for usize {
            #[inline]
            fn from(index: $name) -> Self {
                index.index()
            }
        }

        impl<T> std::ops::Index<$name> for Vec<T> {
            type Output = T;

            #[inline]
            fn index(&self, index: $name) -> &T {
                &self[index.index()]
            }
        }

        impl<T> std::ops::IndexMut<$name> for Vec<T> {
            #[inline]
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self[index.index()]
            }
        }
    };
}

pub(crate) use index_type;

/// A list of items for each key, in two allocations.
#[derive(Clone, Debug, Default)]
pub struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    /// Groups `pairs` by their keys, which are below `keys`. Items keep their order.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0u32; keys + 2];
        // Unlike `for`, `for_each` runs nested iterators as nested loops.
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![T::default(); starts[keys + 1] as usize];
        pairs.for_each(|(key, item)| {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        });
        Self { starts, items }
    }

    #[inline]
    pub fn of(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

/// Numbers from 0 up, in sets that can be merged. Each set is named by one of its members.
#[derive(Debug, Default)]
pub struct DisjointSets(Vec<Cell<u32>>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).map(Cell::new).collect())
    }

    /// Adds the next number, in a set of its own.
    pub fn push(&mut self) -> usize {
        self.0.push(Cell::new(self.0.len() as u32));
        self.0.len() - 1
    }

    pub fn find(&self, mut item: usize) -> usize {
        while self.0[item].get() as usize != item {
            let grandparent = self.0[self.0[item].get() as usize].get();
            self.0[item].set(grandparent);
            item = grandparent as usize;
        }
        item
    }

    /// The merged set has the name that the set of `kept` had.
    pub fn absorb(&mut self, kept: usize, other: usize) {
        self.0[self.find(other)].set(self.find(kept) as u32);
    }

    /// The merged set has the lower of the two names.
    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.find(one), self.find(other));
        self.absorb(one.min(other), one.max(other));
    }
}
