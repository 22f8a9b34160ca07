//! Links an object into a code object.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::cannot_write;
use super::cleanup::{Scratch, run_to_end};
use crate::error::{Error, Result};
use crate::llvm::llc::Llc;

/// Any recent lld will do. The one beside `llc` comes first.
pub fn link_code_object(object: &[u8], llc: &Llc) -> Result<Vec<u8>> {
    let scratch = Scratch::new()?;
    let (input, output) = (scratch.write("kernels.o", object)?, scratch.path().join("kernels.hsaco"));
    let mut linkers =
        [llc.sibling("ld.lld"), Some("ld.lld-22".into()), Some("ld.lld".into())].into_iter().flatten();
    let link = |linker: PathBuf| {
        let mut command = Command::new(linker);
        command.args(["-shared", "--no-undefined"]).arg(&input).arg("-o").arg(&output);
        run_to_end(command.stdin(Stdio::null()).stderr(Stdio::piped())).ok()
    };
    let linked = linkers.find_map(link).ok_or_else(|| {
        Error::invalid("cannot run ld.lld").help("install it (on Debian or Ubuntu, `apt-get install lld-22`)")
    })?;
    if !linked.status.success() {
        let said =
            String::from_utf8_lossy(&linked.stderr).replace(&format!("{}/", scratch.path().display()), "");
        return Err(Error::unsupported(format!("ld.lld cannot link the code object:\n{}", said.trim_end()))
            .help(
                "link the IR with what defines its symbols first, or use `--emit obj` and link the objects",
            ));
    }
    fs::read(&output).map_err(|error| cannot_write(&output, &error))
}
