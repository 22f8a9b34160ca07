//! `eggsel run`.

use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: &Arguments) -> Result<()> {
    unimplemented!()
}
