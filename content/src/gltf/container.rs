//! Gets at the bytes of a glTF asset: GLB chunks, URIs, buffers and buffer views.

use std::sync::OnceLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::schema::{Document, entry};
use crate::files::{self, Folder};

pub const GLB_SIGNATURE: &[u8] = b"glTF";

/// The JSON of a `.gltf` or `.glb` file, and the latter's binary chunk.
pub fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let Some(mut rest) = bytes.strip_prefix(GLB_SIGNATURE) else { return Ok((bytes, None)) };
    let (version, length) = (word(&mut rest)?, word(&mut rest)?);
    if version != 2 {
        return Err(format!("this is GLB version {version}, and only 2 can be read"));
    }
    if length > bytes.len() {
        return Err(format!("the header promises {length} bytes, but the file holds {}", bytes.len()));
    }
    let json = chunk(&mut rest, b"JSON")?.ok_or("the first chunk is not JSON")?;
    Ok((json, if rest.len() < 8 { None } else { chunk(&mut rest, b"BIN\0")? }))
}

fn word(rest: &mut &[u8]) -> Result<usize, &'static str> {
    let (word, tail) = rest.split_first_chunk().ok_or("the file ends in a header")?;
    *rest = tail;
    Ok(u32::from_le_bytes(*word) as usize)
}

/// The next chunk, if it is of this kind.
fn chunk<'a>(rest: &mut &'a [u8], kind: &[u8; 4]) -> Result<Option<&'a [u8]>, String> {
    let (length, found) = (word(rest)?, word(rest)?);
    let data = rest.split_off(..length).ok_or_else(|| format!("a chunk of {length} bytes overruns the file"))?;
    Ok((found == u32::from_le_bytes(*kind) as usize).then_some(data))
}

/// What a data URI holds, or the file that a relative URI names.
pub fn read_uri(uri: &str, folder: &Folder) -> Result<Vec<u8>, String> {
    if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        if !kind.ends_with(";base64") {
            return Ok(percent_encoding::percent_decode_str(data).collect());
        }
        let lenient = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
        let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient).decode(data);
        return decoded.map_err(|error| format!("the data URI is not base64: {error}"));
    }
    if uri.contains("://") {
        return Err(format!("{uri}: only files and data URIs can be read"));
    }
    let path = folder.resolve(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    files::read_raw(&path).map_err(|cause| format!("{}: {cause}", path.display()))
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
                    super::meshopt::decode(packed, self.range(packed.buffer, packed.byte_offset, packed.byte_length)?)
                };
                self.decompressed_views[index].get_or_init(decode).as_deref().map_err(String::clone)
            }
        };
        Ok((bytes.map_err(|cause| format!("bufferViews[{index}]: {cause}"))?, view.byte_stride.filter(|&it| it > 0)))
    }

    fn range(&self, index: usize, offset: usize, length: usize) -> Result<&[u8], String> {
        let buffer = entry(&self.document.buffers, "buffers", index)?;
        let bytes = match (&buffer.uri, self.binary_chunk) {
            (Some(uri), _) => self.buffers[index].get_or_init(|| read_uri(uri, self.folder)).as_deref()?,
            (None, Some(chunk)) if index == 0 => chunk,
            _ => return Err(format!("buffers[{index}] has no URI")),
        };
        let range = bytes.get(offset..).and_then(|rest| rest.get(..length));
        range.ok_or_else(|| format!("{length} bytes at {offset} overrun buffers[{index}], which holds {}", bytes.len()))
    }
}
