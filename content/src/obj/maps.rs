//! Reads a map of an MTL file: its options, and then its file's name.

use std::path::Path;

use glam::{Affine2, Vec2};

use super::statements::excerpt;
use crate::models::{ImageSource, Map, ModelContext};
use crate::{Channel, Wrap};

/// A map, and the strength that it has as a bump map. A statement that names no file gives none.
pub fn read(text: &str, library: &Path, place: String, context: &mut ModelContext) -> Option<(Map, f32)> {
    let mut rest = Arguments(text);
    let mut map = Map::new(place.clone(), ImageSource::Missing(String::new()));
    let (mut scale, mut offset, mut strength) = (Vec2::ONE, Vec2::ZERO, 1.0);
    while let Some(option) = rest.take(|word| word.starts_with('-').then_some(word)) {
        match option {
            "-s" => scale = rest.pair(1.0, 1.0),
            "-o" => offset = rest.pair(0.0, 0.0),
            "-bm" => strength = rest.pair(1.0, 0.0).x,
            "-mm" => {
                let [base, gain] = rest.pair(0.0, 1.0).to_array();
                map.range = [base, base + gain];
            }
            "-clamp" => map.wrap = [if rest.take(Some) == Some("on") { Wrap::Clamp } else { Wrap::Repeat }; 2],
            "-imfchan" => map.channel = rest.take(Some).and_then(channel),
            "-t" => {
                if rest.pair(0.0, 0.0) != Vec2::ZERO {
                    context.diagnostics.add(&place, "turbulence in a map (none)");
                }
            }
            // These choose how an image is filtered or stored.
            "-blendu" | "-blendv" | "-boost" | "-cc" | "-texres" | "-type" | "-colorspace" => _ = rest.take(Some),
            _ => {
                context.diagnostics.add(&place, format!("the map option {} (ignored)", excerpt(option)));
                rest.pair(0.0, 0.0);
            }
        }
    }
    let name = Some(rest.0.trim_ascii().trim_matches('"')).filter(|name| !name.is_empty())?;
    // Names are relative to the library, or in some exporters' files to the model.
    let beside = library.parent().and_then(|folder| folder.strip_prefix(context.path.parent()?).ok());
    let beside = beside.unwrap_or(Path::new("")).join("");
    map.image = ImageSource::find(name, &[&beside.to_string_lossy(), ""], context.folder);
    map.transform = Affine2::from_scale_angle_translation(scale, 0.0, offset);
    Some((map, strength))
}

fn channel(letter: &str) -> Option<Channel> {
    match letter {
        "r" => Some(Channel::Red),
        "g" => Some(Channel::Green),
        "b" => Some(Channel::Blue),
        "m" => Some(Channel::Alpha),
        "l" => Some(Channel::Luminance),
        _ => None,
    }
}

/// What is left of a statement.
struct Arguments<'a>(&'a str);

impl<'a> Arguments<'a> {
    /// Takes the next word if `read` accepts it. The last word is left, for the file's name.
    fn take<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (word, rest) = self.0.trim_ascii().split_once([' ', '\t'])?;
        let value = read(word)?;
        self.0 = rest;
        Some(value)
    }

    /// Takes up to three numbers, and gives the first two or else their defaults.
    fn pair(&mut self, first: f32, second: f32) -> Vec2 {
        let numbers = [first, second, 0.0].map(|default| self.take(|word| word.parse().ok()).unwrap_or(default));
        Vec2::from_slice(&numbers)
    }
}
