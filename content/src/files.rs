//! Finds and reads the files of a scene.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use unicode_normalization::UnicodeNormalization;

use crate::limits::{self, Budget, Loan};
use crate::{Error, reads};

const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

/// Where a scene's relative paths start. It remembers the files that were asked for.
pub struct Folder {
    path: PathBuf,
    used: Mutex<BTreeSet<PathBuf>>,
    /// What the scene may expand to.
    pub budget: Budget,
}

impl Folder {
    pub fn around(scene: &Path) -> Self {
        let path = scene.parent().unwrap_or(scene).to_owned();
        Self { path, used: Mutex::new([scene.to_owned()].into()), budget: Budget::default() }
    }

    /// The file that the scene means by `name`, which may have been written on Windows.
    pub fn resolve(&self, name: &str) -> PathBuf {
        let path = self.path.join(name.replace('\\', "/"));
        reads::note_name(&path, name);
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        path
    }

    /// As [`resolve`](Self::resolve), if there is such a file. Its name may differ in case and in how accents are
    /// composed, as it may on Windows and macOS. A name with a host is not looked for.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let name = name.replace('\\', "/");
        if name.starts_with("//") {
            return None;
        }
        let exact = self.resolve(&name);
        if exact.is_file() {
            return Some(exact);
        }
        let folded = |name: &OsStr| name.to_string_lossy().to_lowercase().nfc().collect::<String>();
        let mut spelled = PathBuf::new();
        for part in Path::new(&name) {
            let parent = Path::new(".").join(&self.path).join(&spelled);
            if parent.join(part).exists() {
                spelled.push(part);
            } else {
                let entries = fs::read_dir(parent).ok()?.flatten().map(|entry| entry.file_name());
                spelled.push(entries.filter(|entry| folded(entry) == folded(part)).min()?);
            }
        }
        Some(self.resolve(spelled.to_str()?)).filter(|path| path.is_file())
    }

    /// The scene's file and those that it named, in sorted order.
    pub fn used_files(&self) -> Vec<PathBuf> {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        used.iter().filter(|path| path.is_file()).cloned().collect()
    }
}

/// The last part of a path that may have been written on Windows.
pub fn bare_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// A file's extension, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Why a file's bytes cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum ReadFault {
    /// It is missing or damaged.
    #[error("{0}")]
    Unreadable(String),
    /// It may be sound, so a scene must not go on without it.
    #[error("{0}")]
    TooLarge(String),
}

fn too_large() -> ReadFault {
    ReadFault::TooLarge(format!("the file is larger than the limit of {} GiB", limits::FILE_BYTES >> 30))
}

/// A file's bytes. A device or a pipe, which might never end, is refused.
pub fn read_raw(path: &Path) -> Result<Vec<u8>, ReadFault> {
    let unreadable = |error| ReadFault::Unreadable(format!("cannot read the file: {error}"));
    match fs::metadata(path).map_err(unreadable)? {
        metadata if !metadata.is_file() => Err(ReadFault::Unreadable("this is not an ordinary file".into())),
        metadata if metadata.len() > limits::FILE_BYTES => Err(too_large()),
        _ => fs::read(path).inspect(|bytes| reads::note_bytes(path, bytes)).map_err(unreadable),
    }
}

/// A file's bytes. If they were decompressed, they count against a budget for as long as they live.
pub struct FileBytes {
    bytes: Vec<u8>,
    _loan: Option<Loan<'static>>,
}

impl std::ops::Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A file's bytes, decompressed if it is gzipped.
pub fn read(path: &Path) -> Result<FileBytes, ReadFault> {
    // Decompressed files are gone before the renderer copies the scene, so all together they may take that copy's room.
    static ROOM: LazyLock<Budget> = LazyLock::new(Budget::default);
    let bytes = read_raw(path)?;
    if !bytes.starts_with(&GZIP_SIGNATURE) {
        return Ok(FileBytes { bytes, _loan: None });
    }
    inflate(&bytes, &ROOM)
}

/// Decompresses gzip data. What grows more than honest files do is measured first, at no cost in memory.
fn inflate(bytes: &[u8], budget: &'static Budget) -> Result<FileBytes, ReadFault> {
    const USUAL_GROWTH: u64 = 16;
    let damaged = |error| ReadFault::Unreadable(format!("the gzip data is damaged: {error}"));
    let mut decoder = flate2::read::MultiGzDecoder::new(bytes).take(limits::FILE_BYTES + 1);
    let usual = (USUAL_GROWTH * bytes.len() as u64).min(limits::FILE_BYTES);
    let mut inflated = Vec::new();
    // A list that doubles as it grows may take twice its length.
    if let Ok(_loan) = budget.lend(2 * usual) {
        decoder.by_ref().take(usual).read_to_end(&mut inflated).map_err(damaged)?;
    }
    let rest = std::io::copy(&mut decoder, &mut std::io::sink()).map_err(damaged)?;
    let length = inflated.len() as u64 + rest;
    if length > limits::FILE_BYTES {
        return Err(too_large());
    }
    let loan = budget.lend(length).map_err(ReadFault::TooLarge)?;
    if rest > 0 {
        drop(inflated);
        inflated = vec![0; length as usize];
        flate2::read::MultiGzDecoder::new(bytes).read_exact(&mut inflated).map_err(damaged)?;
    }
    inflated.shrink_to_fit();
    Ok(FileBytes { bytes: inflated, _loan: Some(loan) })
}

/// The start of a file, which is searched for signs of its format.
pub fn head(bytes: &[u8]) -> &[u8] {
    const HEAD_BYTES: usize = 4096;
    &bytes[..bytes.len().min(HEAD_BYTES)]
}

/// UTF-8 text, or whatever a byte-order mark announces.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A text file, read as a scene's own files are.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_raw(path).map_err(|cause| Error::new(path.display(), cause))?;
    Ok(text(&bytes).into_owned())
}
