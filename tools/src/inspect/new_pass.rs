//! `lucerna new-pass`: writes a working pass to start from.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::console::print;
use crate::files::OutputFile;

/// The templates are a working pass of this name.
const PLACEHOLDER: &str = "example";

/// The file of a checkout that lists the passes after lighting, and the line before which a new one is called.
const CALLER: (&str, &str) = ("passes/src/display/mod.rs", "    let radiance = frame.extend(Point::Hdr, radiance);");

/// Words that cannot name both a Rust function and, with a capital, an HLSL struct.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true \
    try type typeof unsafe unsized use virtual where while yield frame source target settings";

#[derive(clap::Args)]
pub(crate) struct NewPassArguments {
    /// The name of the pass and of its files, such as `vignette` or `lens-dirt`
    #[arg(value_parser = parse_name)]
    name: String,
}

fn parse_name(text: &str) -> Result<String, String> {
    let name = text.trim_end_matches(".hlsl").to_lowercase().replace('-', "_");
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || character == '_';
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
        return Err("use letters, digits, `-` and `_`, and start with a letter".into());
    }
    if RESERVED.split_whitespace().any(|word| word == name) { Err(format!("`{name}` is reserved")) } else { Ok(name) }
}

pub(crate) fn run(NewPassArguments { name }: NewPassArguments) -> Result<()> {
    let folder = std::env::current_dir()?;
    let is_checkout = |root: &&Path| root.join(CALLER.0).is_file() && root.join("hlsl/passes").is_dir();
    match folder.ancestors().find(is_checkout) {
        Some(root) => add_to_checkout(root, &name),
        None => {
            let file = format!("{name}.hlsl");
            create(&[(Path::new(&file), include_str!("templates/post.hlsl"))], &name)?;
            print(format_args!(
                "Wrote {file}. Run it, then edit it while the window is open:\n\n    lucerna --post {file}\n"
            ))?;
            print(format_args!(
                "Or render with it:\n\n    lucerna render -o {name}.png --post {file} --set {name}.strength=1"
            ))?;
            Ok(())
        }
    }
}

fn add_to_checkout(root: &Path, name: &str) -> Result<()> {
    let (rust, hlsl) = (format!("passes/src/{name}.rs"), format!("hlsl/passes/{name}.hlsl"));
    ensure!(!root.join("passes/src").join(name).exists(), "there is a module called `{name}` already");
    let insert = |file: &str, before: &str, line: &str| -> Result<(OutputFile, String)> {
        let mut text = fs::read_to_string(root.join(file)).with_context(|| format!("cannot read {file}"))?;
        let place = text
            .find(before)
            .with_context(|| format!("{file} lacks `{}`, before which the pass goes", before.trim()))?;
        let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
        text.insert_str(place, &format!("{line}{ending}"));
        Ok((OutputFile::new(root.join(file))?, text))
    };
    let edits = [
        insert("passes/src/lib.rs", "pub use ", &format!("pub mod {name};\n"))?,
        insert(CALLER.0, CALLER.1, &format!("    let radiance = crate::{name}::{name}(frame, &radiance);"))?,
    ];
    create(
        &[
            (&root.join(&rust), include_str!("templates/pass.rs")),
            (&root.join(&hlsl), include_str!("templates/pass.hlsl")),
        ],
        name,
    )?;
    edits.iter().try_for_each(|(file, text)| file.write(text))?;
    print(format_args!("Wrote {rust} and {hlsl}, and called the pass from {}, where both pipelines end.", CALLER.0))?;
    print("Run it, then edit the shader while the window is open:\n\n    cargo run --release")?;
    Ok(())
}

/// Writes each template under the pass's name, or none if any of the files exists.
fn create(files: &[(&Path, &str)], name: &str) -> Result<()> {
    let capitalized =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
    let type_name = |name: &str| name.split('_').map(capitalized).collect::<Vec<String>>().concat();
    for (path, _) in files {
        ensure!(!path.exists() && !path.is_symlink(), "{} exists already", path.display());
    }
    for (path, template) in files {
        OutputFile::new(path)?
            .write(template.replace(PLACEHOLDER, name).replace(&type_name(PLACEHOLDER), &type_name(name)))?;
    }
    Ok(())
}
