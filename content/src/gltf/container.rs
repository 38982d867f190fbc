//! Gets at the bytes of a glTF asset: GLB chunks, URIs, buffers and buffer views.

use std::path::PathBuf;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::schema::{Document, entry};
use crate::files::{self, Folder};

pub const GLB_SIGNATURE: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BINARY_CHUNK: &[u8] = b"BIN\0";
/// The bytes of a chunk's length and kind.
const CHUNK_HEADER: usize = 8;

/// The JSON of a `.gltf` or `.glb` file, and the latter's binary chunk.
pub fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let Some(mut rest) = bytes.strip_prefix(GLB_SIGNATURE) else { return Ok((bytes, None)) };
    let (version, length) = (word(&mut rest)?, word(&mut rest)?);
    if version != 2 {
        return Err(format!("this is GLB version {version}, and only 2 can be read"));
    }
    let first = chunk(&mut rest)?.filter(|(kind, _)| *kind == JSON_CHUNK);
    let (_, json) = first.ok_or("the file does not start with a JSON chunk")?;
    // Some exporters leave a chunk's padding out of its length, and others leave it out of the file.
    if rest.get(4..8) != Some(BINARY_CHUNK) {
        rest = rest.get(json.len().next_multiple_of(4) - json.len()..).unwrap_or_default();
    }
    loop {
        match chunk(&mut rest) {
            Ok(Some((BINARY_CHUNK, binary))) => return Ok((json, Some(binary))),
            Ok(Some(_)) => {}
            // The header's length is often wrong, so it only tells a file that was cut short from one that ends in junk.
            _ if length > bytes.len().next_multiple_of(4) => {
                return Err(format!("the header promises {length} bytes, but the file holds {}", bytes.len()));
            }
            _ => return Ok((json, None)),
        }
    }
}

fn word(rest: &mut &[u8]) -> Result<usize, &'static str> {
    let (word, tail) = rest.split_first_chunk().ok_or("the file ends in a header")?;
    *rest = tail;
    Ok(u32::from_le_bytes(*word) as usize)
}

/// A chunk's kind and its data.
type Chunk<'a> = (&'a [u8], &'a [u8]);

/// The next chunk, if there is one.
fn chunk<'a>(rest: &mut &'a [u8]) -> Result<Option<Chunk<'a>>, String> {
    let Some(mut header) = rest.split_off(..CHUNK_HEADER) else { return Ok(None) };
    let length = word(&mut header)?;
    let lacks_only_padding = length == rest.len().next_multiple_of(4);
    let data = rest.split_off(..if lacks_only_padding { rest.len() } else { length });
    Ok(Some((header, data.ok_or_else(|| format!("a chunk of {length} bytes overruns the file"))?)))
}

/// Where a URI leads.
#[derive(PartialEq, Eq, Hash)]
pub enum UriTarget<'a> {
    /// A data URI's type and its encoded bytes.
    Data(&'a str, &'a str),
    File(PathBuf),
    /// A URI with a scheme, which is never followed.
    Elsewhere(&'a str),
}

impl<'a> UriTarget<'a> {
    pub fn of(uri: &'a str, folder: &Folder) -> Self {
        match uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            Some((kind, data)) => Self::Data(kind, data),
            None if uri.contains("://") => Self::Elsewhere(uri),
            None => Self::File(folder.resolve(&percent_decode_str(uri).decode_utf8_lossy())),
        }
    }

    /// The bytes that are there, as they are stored.
    pub fn read(&self) -> Result<Vec<u8>, String> {
        match self {
            Self::Data(kind, data) if kind.ends_with(";base64") => {
                let lenient = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
                let base64 = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient);
                // As in a browser, it may be broken into lines, or percent-encoded as well.
                let plain = || Vec::from_iter(percent_decode_str(data).filter(|byte| !byte.is_ascii_whitespace()));
                let decoded = base64.decode(data).or_else(|_| base64.decode(plain()));
                decoded.map_err(|error| format!("the data URI is not base64: {error}"))
            }
            Self::Data(_, data) => Ok(percent_decode_str(data).collect()),
            Self::File(path) => files::read_raw(path).map_err(|cause| format!("{}: {cause}", path.display())),
            Self::Elsewhere(uri) => Err(format!("{uri}: only files and data URIs can be read")),
        }
    }
}

/// Buffers and compressed views, each read when it is first needed. A meshopt fallback buffer never is.
pub struct Buffers<'a> {
    document: &'a Document,
    folder: &'a Folder,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceLock<Result<Vec<u8>, String>>>,
    decompressed_views: Vec<OnceLock<Result<Vec<u8>, String>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, folder: &'a Folder, binary_chunk: Option<&'a [u8]>) -> Self {
        let buffers = document.buffers.iter().map(|_| OnceLock::new()).collect();
        let decompressed_views = document.buffer_views.iter().map(|_| OnceLock::new()).collect();
        Self { document, folder, binary_chunk, buffers, decompressed_views }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>), String> {
        let view = entry(&self.document.buffer_views, "bufferViews", index)?;
        let bytes = match view.extensions.meshopt.as_ref().or(view.extensions.ratified_meshopt.as_ref()) {
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
            Some(packed) => {
                let decode = || {
                    let bytes = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                    super::meshopt::decode(packed, bytes, &self.folder.budget)
                };
                self.decompressed_views[index].get_or_init(decode).as_deref().map_err(String::clone)
            }
        };
        Ok((bytes.map_err(|cause| format!("bufferViews[{index}]: {cause}"))?, view.byte_stride.filter(|&it| it > 0)))
    }

    fn read(&self, uri: &str) -> Result<Vec<u8>, String> {
        let target = UriTarget::of(uri, self.folder);
        let size = match &target {
            UriTarget::File(path) => path.metadata().map_or(0, |metadata| metadata.len()),
            _ => uri.len() as u64,
        };
        self.folder.budget.charge(size)?;
        target.read()
    }

    fn range(&self, index: usize, offset: usize, length: usize) -> Result<&[u8], String> {
        let buffer = entry(&self.document.buffers, "buffers", index)?;
        let bytes = match (&buffer.uri, self.binary_chunk) {
            (Some(uri), _) => self.buffers[index].get_or_init(|| self.read(uri)).as_deref()?,
            (None, Some(chunk)) if index == 0 => chunk,
            _ => return Err(format!("buffers[{index}] has no URI")),
        };
        let range = bytes.get(offset..).and_then(|rest| rest.get(..length));
        range.ok_or_else(|| format!("{length} bytes at {offset} overrun buffers[{index}], which holds {}", bytes.len()))
    }
}
