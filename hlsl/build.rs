//! Lists the shaders for `lib.rs` to embed.
//!
//! A debug build inside the checkout embeds none and reads them from there, so that an edit needs no rebuild. Any other
//! build embeds them all, whatever its profile.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const FOLDERS: [&str; 3] = ["engine", "lib", "passes"];

fn main() -> io::Result<()> {
    let folder = |variable| env::var_os(variable).map(PathBuf::from).expect("cargo sets it");
    let (shaders, output) = (folder("CARGO_MANIFEST_DIR"), folder("OUT_DIR"));
    let is_in_checkout = shaders.parent().is_some_and(|checkout| output.starts_with(checkout.join("target")));
    let reads_checkout = is_in_checkout && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();

    println!("cargo::rerun-if-changed=build.rs");
    let mut entries = String::new();
    if !reads_checkout {
        for name in FOLDERS {
            println!("cargo::rerun-if-changed={name}");
            list(&shaders, name, &mut entries)?;
        }
    }
    let code =
        format!("const READS_CHECKOUT: bool = {reads_checkout};\nconst EMBEDDED: &[(&str, &[u8])] = &[\n{entries}];\n");
    fs::write(output.join("embedded.rs"), code)
}

/// Adds a pair of a path and its contents for each shader under `folder`, in the same order on every system.
fn list(shaders: &Path, folder: &str, entries: &mut String) -> io::Result<()> {
    let mut found = fs::read_dir(shaders.join(folder))?.collect::<io::Result<Vec<_>>>()?;
    found.sort_by_key(fs::DirEntry::file_name);
    for entry in found {
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            list(shaders, &path, entries)?;
        } else if path.ends_with(".hlsl") {
            let _ =
                writeln!(entries, r#"({path:?}, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))),"#);
        }
    }
    Ok(())
}
