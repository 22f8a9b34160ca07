//! The language of `rewrites/` and `targets/`, from text to typed [`Tables`].
//!
//! `load` reads the files: `form` their s-expressions, and `macros` unrolls families. `declare` hands each
//! declaration to the module for its kind, and `term` types the patterns and templates in it.

mod cache;
mod catalogue;
mod clauses;
mod costs;
mod declare;
mod direct;
mod expr;
mod form;
mod instruction;
mod lazy;
mod load;
mod macros;
mod meaning;
mod operand;
mod pattern;
mod pattern_index;
mod processors;
mod rule;
mod source;
mod stored;
mod tables;
mod term;
mod tile;
mod widths;

pub use cache::TableCache;
pub use catalogue::{Entry, Names, OPTIONAL_RULES};
pub use direct::{Direct, IfDivergent, Parameter, Size};
pub use expr::{Bindings, Expr, Fact, Function, Modes};
pub use form::Place;
pub use instruction::{Instruction, InstructionId, Meaning};
pub use lazy::Lazy;
pub use load::{Loader, load};
pub use operand::{Encoding, Holder, Immediate, Location, LocationId, LocationSet, OperandForm, Resources};
pub use pattern::{MAX_PATTERN_TERMS, Pattern, Shape, WidthTest};
pub use pattern_index::{PatternIndex, Sieve, width_class};
pub use processors::{distinct_processors, first_alike, processor_lines, processors};
pub use rule::{Bound, Build, Exactness, Rule, RuleSet, Template};
pub use source::SourceFile;
pub use tables::Tables;
pub use tile::{Argument, CopyTile, Tile};
