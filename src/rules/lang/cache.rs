//! Keeps loaded tables, so that each processor's are read once.

use std::sync::{Arc, Mutex, PoisonError};

use super::{Tables, load};
use crate::error::Result;

#[derive(Default)]
pub struct TableCache(Mutex<Vec<Loaded>>);

struct Loaded {
    processor: String,
    variants: Vec<String>,
    /// A mistake is kept too, so that it is looked for only once.
    tables: Result<Arc<Tables>>,
}

impl TableCache {
    /// The tables for `processor` and `variants`. The first call for them calls `load`.
    pub fn get(
        &self,
        processor: &str,
        variants: &[&str],
        load: impl FnOnce() -> Result<Tables>,
    ) -> Result<Arc<Tables>> {
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) =
            loaded.iter().find(|known| known.processor == processor && known.variants == variants)
        {
            return known.tables.clone();
        }
        let (tables, variants) =
            (load().map(Arc::new), variants.iter().map(|&name| name.to_owned()).collect());
        loaded.push(Loaded { processor: processor.to_owned(), variants, tables: tables.clone() });
        tables
    }
}

impl Tables {
    /// The built-in tables of the same processor and variants, with `variant` on as well.
    pub fn built_in_with(&self, variant: &str) -> Result<Arc<Tables>> {
        static BUILT_IN: TableCache = TableCache(Mutex::new(Vec::new()));
        let variants = self.variants_with(variant);
        BUILT_IN.get(&self.processor, &variants, || load(&self.target, &self.processor, &variants, &[]))
    }
}
