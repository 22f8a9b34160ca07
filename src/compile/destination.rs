//! Where a path really leads: through links, and to open descriptors such as `/dev/stdout`.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

/// Linux gives up on a chain of symbolic links here too.
const MAX_LINKS: usize = 40;

#[derive(Debug, PartialEq)]
pub enum Destination {
    /// A descriptor of this process. Whoever opened it decided whether its file is emptied or added to.
    Descriptor(u32),
    /// A pipe, a device, or a descriptor of another process.
    Stream,
    /// A regular file, which need not exist yet, by its path without links.
    File(PathBuf),
}

impl Destination {
    pub const STDOUT: Self = Self::Descriptor(1);
    pub const STDERR: Self = Self::Descriptor(2);

    pub fn of(path: &Path) -> Self {
        if path == Path::new("-") {
            return Self::STDOUT;
        }
        // One link at a time: `canonicalize` would pass through a descriptor to its file, and needs that to exist.
        let mut current = Path::new(".").join(path);
        for _ in 0..MAX_LINKS {
            let folder = current.parent().and_then(|folder| fs::canonicalize(folder).ok());
            let Some((folder, name)) = folder.zip(current.file_name()) else { break };
            if folder.ends_with("fd") && (folder.starts_with("/proc") || folder == Path::new("/dev/fd")) {
                let is_own = folder.starts_with("/dev")
                    || fs::canonicalize("/proc/self").is_ok_and(|own| folder.starts_with(own));
                let number = name.to_str().and_then(|name| name.parse().ok()).filter(|_| is_own);
                return number.map_or(Self::Stream, Self::Descriptor);
            }
            match fs::read_link(&current) {
                Ok(target) => current = folder.join(target),
                // `out/` names a folder, and must not become the file `out`.
                Err(_) if path.as_os_str().as_encoded_bytes().ends_with(b"/") => break,
                Err(_) => {
                    current = folder.join(name);
                    break;
                }
            }
        }
        match fs::metadata(path) {
            Ok(existing) if !existing.is_file() => Self::Stream,
            _ => Self::File(current),
        }
    }
}

/// An existing regular file. All its names and descriptors give the same one.
#[derive(Debug, PartialEq)]
pub struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] PathBuf);

#[cfg(unix)]
impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        Self::new(&fs::metadata(path).ok()?)
    }

    pub fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Self> {
        Self::new(&fs::File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()?)
    }

    fn new(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;

        metadata.is_file().then(|| Self((metadata.dev(), metadata.ino())))
    }
}

#[cfg(not(unix))]
impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().filter(Metadata::is_file).and(fs::canonicalize(path).ok()).map(Self)
    }

    pub fn of_stream<T>(_stream: T) -> Option<Self> {
        None
    }
}
