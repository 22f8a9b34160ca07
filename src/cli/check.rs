//! `eggsel check`.

use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn check(_arguments: &Arguments) -> Result<()> {
    unimplemented!()
}
