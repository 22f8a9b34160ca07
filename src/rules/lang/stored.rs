//! The tables that `build.rs` read from the built-in files. Decoding them is many times faster than reading.
//!
//! The bytes never leave the binary that made them, so their format has no version.

use super::Tables;

#[cfg(embedded)]
static STORED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tables.bin"));
#[cfg(not(embedded))]
static STORED: &[u8] = &[];

/// A target, a processor, its variants, and the tables for them.
type Entry<'e> = (&'e str, &'e str, Vec<&'e str>, &'e [u8]);

fn entries() -> Vec<Entry<'static>> {
    postcard::from_bytes(STORED).unwrap_or_default()
}

pub fn find(target: &str, processor: &str, variants: &[&str]) -> Option<Tables> {
    let is_wanted = |entry: &Entry<'_>| (entry.0, entry.1, &entry.2[..]) == (target, processor, variants);
    postcard::from_bytes(entries().into_iter().find(is_wanted)?.3).ok()
}

#[cfg(all(test, embedded))]
mod tests {
    use super::*;
    use crate::rules::lang::Loader;

    #[test]
    fn stored_tables_are_those_that_the_files_give() {
        let mut covered = Vec::new();
        for (target, processor, variants, _) in entries() {
            let read = Loader::start(target, processor, &variants).unwrap().finish(&[]).unwrap();
            // Hash maps print in an order that depends on their history.
            let [stored, read] = [find(target, processor, &variants).unwrap(), read].map(|tables| {
                let lists = (&tables.simplify, &tables.expand, &tables.legalize, &tables.combine);
                format!("{lists:?} {:?} {:?} {:?}", tables.tiles, tables.instructions, tables.features)
            });
            assert!(stored == read, "{processor} {variants:?}");
            covered.push(processor);
        }
        assert!(
            crate::select::target::processors().iter().all(|processor| covered.contains(&processor.as_str()))
        );
    }
}
