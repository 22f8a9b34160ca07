//! `--record`: keeps the IR of each module, for `check` and `compare`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::compile::hand_off::ir_text;
use crate::compile::{Driver, Input, cannot_write, write_file};
use crate::error::Result;
use crate::select::target;

/// Writes `FOLDER/CPU/NAME.DIGEST.ll`. The digest is of the command and where it runs, so a rebuild replaces its own files
/// and no others.
pub fn record(
    module: &Input,
    driver: &Driver,
    folder: &Path,
    command: &[OsString],
    launch_folder: &Path,
) -> Result<()> {
    let text = if module.is_bitcode() { ir_text(module, driver.llc()?)? } else { module.text()?.to_owned() };
    let cpu = target_id(driver);
    let folder = folder.join(cpu.as_deref().unwrap_or("").replace(':', "_"));
    fs::create_dir_all(&folder).map_err(|error| cannot_write(&folder, &error))?;

    let name = module.name.rsplit_once(" (").map_or(&*module.name, |(name, _)| name);
    let mut digest = Sha256::new();
    digest.update(format!("{:?}", (std::env::current_dir().ok(), command, &cpu)));
    // One command may make several modules of one name, and in several processes.
    let claim = |number: u32| {
        let digest: String = digest.clone().chain_update(number.to_le_bytes()).finalize()[..4]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let file = format!("{name}.{digest}.ll");
        let is_taken = fs::create_dir(launch_folder.join(&file))
            .is_err_and(|error| error.kind() == std::io::ErrorKind::AlreadyExists);
        (!is_taken).then_some(file)
    };
    let file = (0..).find_map(claim).unwrap_or_default();
    write_file(&folder.join(file), &(cpu.map(|cpu| format!("; cpu: {cpu}\n")).unwrap_or_default() + &text))
}

/// The processor, with those of the features that a target id can say.
fn target_id(driver: &Driver) -> Option<String> {
    let with_feature = |id: String, feature: &String| {
        let (sign, name) = feature.split_at_checked(1).unwrap_or_default();
        Some(format!("{id}:{name}{sign}"))
            .filter(|longer| target::for_processor(longer).is_ok())
            .unwrap_or(id)
    };
    Some(driver.settings.features.iter().fold(driver.cpu()?.to_owned(), with_feature))
}
