//! `eggsel prove`.

use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn prove(_arguments: &Arguments) -> Result<()> {
    unimplemented!()
}
