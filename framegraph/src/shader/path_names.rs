//! Passes name their files with text, and a path need not be text. This spells any path as text, and back.

use std::path::{Path, PathBuf};

/// A byte that cannot stand for itself becomes the private-use character that is this far above it.
#[cfg(unix)]
const ESCAPES: u32 = 0x10_fe00;

/// What a pass calls the shader at `path`, even if the path is not Unicode or has a backslash in a name.
#[cfg(unix)]
pub fn shader_name(path: &Path) -> String {
    let escape = |byte: u8| char::from_u32(ESCAPES + u32::from(byte)).expect("the range holds only characters");
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            if character == '\\' || escaped_byte(character).is_some() {
                name.extend(character.to_string().bytes().map(escape));
            } else {
                name.push(character);
            }
        }
        name.extend(chunk.invalid().iter().copied().map(escape));
    }
    name
}

/// The inverse of [`shader_name`].
#[cfg(unix)]
pub(crate) fn path_named(name: &str) -> PathBuf {
    let bytes = |character| escaped_byte(character).map_or_else(|| String::from(character).into(), |byte| vec![byte]);
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name.chars().flat_map(bytes).collect()).into()
}

#[cfg(unix)]
fn escaped_byte(character: char) -> Option<u8> {
    u32::from(character).checked_sub(ESCAPES)?.try_into().ok()
}

/// What a pass calls the shader at `path`.
#[cfg(not(unix))]
pub fn shader_name(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

#[cfg(not(unix))]
pub(crate) fn path_named(name: &str) -> PathBuf {
    name.into()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn any_path_comes_back_and_a_plain_one_is_itself() {
        assert_eq!(shader_name("/été/a b.hlsl".as_ref()), "/été/a b.hlsl");
        for bytes in [&b"/d\xff/a\\b.hlsl"[..], "/\u{10fe41}.hlsl".as_bytes()] {
            let path = Path::new(std::ffi::OsStr::from_bytes(bytes));
            assert_eq!(path_named(&shader_name(path)), path);
        }
    }
}
