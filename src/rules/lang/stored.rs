//! The tables that `build.rs` read from the built-in files. Decoding them is many times faster than reading.
//!
//! The bytes never leave the binary that made them, so their format has no version.

use super::{Tables, first_alike};

#[cfg(embedded)]
static STORED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tables.bin"));
#[cfg(not(embedded))]
static STORED: &[u8] = &[];

/// A target, the first processor with some features, each set of variants that gives these tables, and the compressed
/// tables. Their features leave out the variants.
type Entry<'e> = (&'e str, &'e str, Vec<Vec<&'e str>>, &'e [u8]);

fn entries() -> Vec<Entry<'static>> {
    postcard::from_bytes(STORED).unwrap_or_default()
}

pub fn find(target: &str, processor: &str, variants: &[&str]) -> Option<Tables> {
    let first = first_alike(target, processor)?;
    let is_wanted = |entry: &Entry<'_>| {
        (entry.0, entry.1) == (target, first) && entry.2.iter().any(|set| set == variants)
    };
    let bytes = lz4_flex::decompress_size_prepended(entries().into_iter().find(is_wanted)?.3).ok()?;
    let mut tables: Tables = postcard::from_bytes(&bytes).ok()?;
    // A processor's name is also one of its features.
    let names = tables.features.iter_mut().filter(|name| *name == first).chain([&mut tables.processor]);
    names.for_each(|name| processor.clone_into(name));
    tables.features.splice(..0, variants.iter().map(|&name| name.to_owned()));
    Some(tables)
}

#[cfg(all(test, embedded))]
mod tests {
    use super::*;
    use crate::rules::lang::{Loader, processor_lines};

    #[test]
    fn stored_tables_are_those_that_the_files_give() {
        let mut covered = Vec::new();
        let each_set =
            |(target, first, sets, _): Entry<'static>| sets.into_iter().map(move |set| (target, first, set));
        for (target, first, variants) in entries().into_iter().flat_map(each_set) {
            let mut alike = processor_lines(target).iter().map(|line| &*line.name);
            let processor = alike.rfind(|name| first_alike(target, name) == Some(first)).unwrap();
            let read = Loader::start(target, processor, &variants).unwrap().finish(&[]).unwrap();
            // Hash maps print in an order that depends on their history.
            let [stored, read] = [find(target, processor, &variants).unwrap(), read].map(|tables| {
                let lists = (&tables.simplify, &tables.expand, &tables.legalize, &tables.combine);
                format!("{lists:?} {:?} {:?} {:?}", tables.tiles, tables.instructions, tables.features)
            });
            assert!(stored == read, "{processor} {variants:?}");
            covered.push(first);
        }
        assert!(
            crate::select::target::distinct_processors()
                .iter()
                .all(|processor| covered.contains(&processor.as_str()))
        );
    }
}
