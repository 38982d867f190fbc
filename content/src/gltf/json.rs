//! Parses a glTF document as exporters really write it, which is not always as the specification says.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::json_path::JsonPath;
use super::schema::Document;
use super::survey::READ;
use crate::Error;
use crate::diagnostics::Diagnostics;

/// Members that refer to an entry of a list. Some exporters write -1 for none.
const REFERENCES: [&str; 10] = [
    "bufferView",
    "camera",
    "indices",
    "inverseBindMatrices",
    "material",
    "mesh",
    "sampler",
    "scene",
    "skin",
    "source",
];
const RGB_COLORS: [&str; 6] =
    ["attenuationColor", "color", "emissiveFactor", "sheenColorFactor", "specularColorFactor", "specularFactor"];
const RGBA_COLORS: [&str; 2] = ["baseColorFactor", "diffuseFactor"];
/// The other lists of real numbers.
const VECTORS: [&str; 6] = ["matrix", "offset", "rotation", "scale", "translation", "weights"];
/// Numbers that are neither clamped nor mean "no limit" when they are too large for single precision. Lists of numbers
/// are of that kind too.
const UNBOUNDED: [&str; 7] = ["emissiveStrength", "intensity", "rotation", "scale", "xmag", "ymag", "znear"];

/// An estimate of the memory that parsing takes.
pub fn parsed_bytes(text: &str) -> u64 {
    const FOR_AN_OBJECT: u64 = 1024;
    const FOR_A_VALUE: u64 = 64;
    let count = |mark: char| text.matches(mark).count() as u64;
    2 * text.len() as u64 + FOR_AN_OBJECT * count('{') + FOR_A_VALUE * count(',')
}

/// The document as JSON that has been tidied, and in its schema.
pub fn parse(text: &str, file: &Path, diagnostics: &mut Diagnostics) -> Result<(Value, Document), Error> {
    let fault = |error: serde_json::Error| match error.line() {
        0 => Error::new(file.display(), error),
        line => Error::new(format!("{}:{line}", file.display()), error),
    };
    let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&with_finite_numbers(text)));
    let mut json = parsed.map_err(fault)?;
    Tidier { file, diagnostics }.value(&mut json, &JsonPath::Root)?;
    let document = Document::deserialize(&json).map_err(|error| {
        // Only reading from the text gives a fault its line, and that may stop earlier, at something that was tidied.
        let with_line = serde_json::from_str::<Document>(text).err();
        fault(with_line.filter(|other| other.to_string().starts_with(&error.to_string())).unwrap_or(error))
    })?;
    Ok((json, document))
}

/// Respells what JSON has no number for, as C, C# and Python print it: `NaN` as `null`, and `Infinity` or a `DBL_MAX`
/// that was rounded up as a huge number.
fn with_finite_numbers(text: &str) -> String {
    let ends_word = |letter: char| !letter.is_ascii_alphanumeric() && !"+-.".contains(letter);
    let mut respelled = String::with_capacity(text.len());
    let (mut in_string, mut escaped) = (false, false);
    for piece in text.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        let mark = &piece[word.len()..];
        respelled += match word.parse::<f64>() {
            Ok(number) if !in_string && number.is_nan() => "null",
            Ok(f64::INFINITY) if !in_string => "1e308",
            Ok(f64::NEG_INFINITY) if !in_string => "-1e308",
            _ => word,
        };
        respelled += mark;
        let mark_is_escaped = escaped && word.is_empty();
        in_string ^= mark == "\"" && !mark_is_escaped;
        escaped = mark == "\\" && !mark_is_escaped;
    }
    respelled
}

struct Tidier<'a> {
    file: &'a Path,
    diagnostics: &'a mut Diagnostics,
}

impl Tidier<'_> {
    fn place(&self, path: &JsonPath) -> String {
        format!("{}: {path}", self.file.display())
    }

    fn value(&mut self, value: &mut Value, path: &JsonPath) -> Result<(), Error> {
        match value {
            Value::Object(members) => self.object(members, path)?,
            Value::Array(items) => self.list(items, path)?,
            Value::Number(number) => {
                let real = number.as_f64().unwrap_or_default();
                let is_unbounded = || matches!(path, JsonPath::Item(..)) || UNBOUNDED.contains(&path.key());
                if !(real as f32).is_finite() && is_unbounded() {
                    return Err(Error::new(self.place(path), format!("{number} is too large for single precision")));
                }
                match path.key() {
                    "name" | "version" => *value = number.to_string().into(),
                    "doubleSided" | "normalized" | "visible" => *value = (real != 0.0).into(),
                    // An integer may be written as `4.0` or `4e0`.
                    _ if f64::from(real as u32) == real => *value = (real as u32).into(),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn object(&mut self, members: &mut Map<String, Value>, path: &JsonPath) -> Result<(), Error> {
        let holds_accessors = matches!(path.key(), "attributes" | "targets");
        members.retain(|key, member| !says_nothing(member, holds_accessors || REFERENCES.contains(&key.as_str())));
        for (key, member) in members {
            let is_read = match path.key() {
                "extensions" => READ.contains(&key.as_str()),
                _ => !matches!(key.as_str(), "extras" | "min" | "max"),
            };
            if is_read {
                self.value(member, &JsonPath::Member(path, key))?;
            }
        }
        Ok(())
    }

    fn list(&mut self, items: &mut Vec<Value>, path: &JsonPath) -> Result<(), Error> {
        let key = path.key();
        let (is_rgb, is_rgba) = (RGB_COLORS.contains(&key), RGBA_COLORS.contains(&key));
        if is_rgb && items.len() == 4 {
            items.pop();
        } else if is_rgba && items.len() == 3 {
            items.push(1.into());
        }
        let is_at_root = matches!(path, JsonPath::Member(JsonPath::Root, _));
        if matches!(key, "children" | "nodes") && !is_at_root {
            items.retain(|node| !says_nothing(node, true));
        }
        for (index, item) in items.iter_mut().enumerate() {
            if item.is_null() && (is_rgb || is_rgba || VECTORS.contains(&key)) {
                self.diagnostics.warn(self.place(path), "a number is null or NaN, and is taken as 0");
                *item = 0.into();
            } else if item.is_null() {
                *item = Map::new().into();
            }
            self.value(item, &JsonPath::Item(path, index))?;
        }
        Ok(())
    }
}

/// Whether a value is one of the ways in which exporters write that there is none.
fn says_nothing(value: &Value, is_reference: bool) -> bool {
    let refers_to_none = |index: &Value| index.as_f64() == Some(-1.0);
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(texture_use) => texture_use.get("index").is_some_and(refers_to_none),
        _ => is_reference && refers_to_none(value),
    }
}
