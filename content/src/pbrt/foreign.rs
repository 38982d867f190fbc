//! Names the formats that are given to Lucerna in place of a scene.

use std::path::Path;

use crate::files;

/// What a file is, what it may start with, and its extensions.
type KnownFormat = (&'static str, &'static [&'static [u8]], &'static [&'static str]);

const USD: &str = "a USD file";
const MTL: &str = "a Wavefront MTL file";

#[rustfmt::skip]
const FORMATS: &[KnownFormat] = &[
    (USD, &[b"#usda", b"PXR-USDC"], &["usd", "usda", "usdc", "usdz"]),
    ("a Blender file", &[b"BLENDER"], &["blend", "blend1"]),
    ("an STL mesh", &[b"solid "], &["stl"]),
    ("an Alembic file", &[b"Ogawa"], &["abc"]),
    ("a Maya file", &[b"//Maya"], &["ma", "mb"]),
    ("a RenderMan RIB file", &[b"##RenderMan"], &["rib"]),
    ("a VRML or X3D file", &[b"#VRML", b"#X3D"], &["wrl", "x3d"]),
    ("a COLLADA file", &[], &["dae"]),
    ("a 3ds Max file", &[], &["3ds", "max"]),
    ("a Cinema 4D file", &[], &["c4d"]),
    ("a 3MF file", &[], &["3mf"]),
    ("a LuxRender or LuxCore file", &[], &["lxs", "scn"]),
    (MTL, &[], &["mtl"]),
    ("a PFM image", &[b"PF\n", b"Pf\n"], &["pfm"]),
    ("a TGA image", &[], &["tga"]),
    ("an archive, to be unpacked first", &[b"PK\x03\x04", b"7z\xbc\xaf", b"Rar!", b"\xfd7zXZ", b"BZh"], &["tar"]),
];

/// Why a file that does not start as a pbrt file does cannot be read, if it is of a format that is known.
pub fn foreign_format(path: &Path, bytes: &[u8]) -> Option<String> {
    let by_signature = FORMATS.iter().find(|format| format.1.iter().any(|signature| bytes.starts_with(signature)));
    let by_extension = FORMATS.iter().find(|format| format.2.contains(&&*files::extension(path)));
    let image = image::guess_format(bytes).ok().and_then(|format| format.extensions_str().first());
    let format = match (by_extension.or(by_signature), image) {
        (Some(format), _) => format.0.to_owned(),
        (None, Some(extension)) => format!("an image ({})", extension.to_uppercase()),
        (None, None) => text_format(&files::text(files::head(bytes)))?.to_owned(),
    };
    let advice = match &*format {
        USD => {
            ". To convert it, import it into Blender (File > Import > Universal Scene Description) and export glTF 2.0"
        }
        MTL => ". Open the OBJ file that names it",
        _ => "",
    };
    Some(format!("this is {format}; Lucerna reads pbrt-v3, pbrt-v4, glTF 2.0, OBJ, FBX and PLY scenes{advice}"))
}

fn text_format(head: &str) -> Option<&'static str> {
    let first_line = head.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
    match first_line.split_whitespace().next()? {
        "newmtl" => Some(MTL),
        word if !word.starts_with('<') => None,
        _ if head.contains("<COLLADA") => Some("a COLLADA file"),
        _ if head.contains("<scene") => Some("a Mitsuba XML scene"),
        _ if head.to_lowercase().contains("<html") => Some("a web page"),
        _ => Some("an XML file"),
    }
}
