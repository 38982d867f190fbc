//! What `--show` is asked for: `NAME`, and then any of `:LEVEL`, `:slice=N`, `:channel=r`, `:range=0..1` and `:rows=0..9`.

use std::fmt::{self, Display};
use std::ops::Range;
use std::str::FromStr;

use lucerna_framegraph::Error;

/// A resource of the frame graph, and the part of it to show.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ShowChoice {
    pub name: String,
    /// An image's mip level.
    pub level: u32,
    /// A slice of a volume, or a layer of an array.
    pub slice: u32,
    /// One channel alone, as an index into [`CHANNELS`](Self::CHANNELS).
    pub channel: Option<usize>,
    /// The values that show as black and as white. Without them, colours are fitted to the image.
    pub range: Option<[f32; 2]>,
    /// A buffer's rows, without the last number.
    pub rows: Option<Range<u32>>,
}

impl ShowChoice {
    pub const CHANNELS: [&str; 4] = ["r", "g", "b", "a"];
    /// Other names for the same channels.
    const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

    /// All of a resource.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(super) fn fault(&self, problem: String) -> Error {
        Error::Resource { resource: self.name.as_str().into(), problem }
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let expected = |what: &str| format!("`{key}={value}`: expected {what}");
        match key {
            "level" => self.level = value.parse().map_err(|_| expected("a number from 0"))?,
            "slice" => self.slice = value.parse().map_err(|_| expected("a number from 0"))?,
            "channel" => {
                let among = |names: [&str; 4]| names.iter().position(|name| name.eq_ignore_ascii_case(value));
                let channel = among(Self::CHANNELS).or(among(Self::COMPONENTS));
                self.channel = Some(channel.ok_or_else(|| expected("r, g, b or a"))?);
            }
            "range" => {
                let range = parse_ends::<f32>(value).filter(|&[black, white]| (white - black).is_normal());
                self.range = Some(range.ok_or_else(|| expected("two different numbers, as in range=-1..1"))?);
            }
            "rows" => {
                let rows = parse_ends::<u32>(value).map(|[first, end]| first..end).filter(|rows| !rows.is_empty());
                self.rows = Some(rows.ok_or_else(|| expected("the first row and a later one, as in rows=0..10"))?);
            }
            _ => return Err(format!("`{key}` is none of level, slice, channel, range and rows")),
        }
        Ok(())
    }
}

fn parse_ends<T: FromStr>(text: &str) -> Option<[T; 2]> {
    let (start, end) = text.split_once("..")?;
    Some([start.parse().ok()?, end.parse().ok()?])
}

impl FromStr for ShowChoice {
    type Err = String;

    /// Reads from the end, since a name may hold a colon.
    fn from_str(text: &str) -> Result<Self, String> {
        let (mut choice, mut name) = (Self::default(), text);
        while let Some((before, last)) = name.rsplit_once(':') {
            match last.split_once('=') {
                Some((key, value)) => choice.set(key, value)?,
                None if last.parse::<u32>().is_ok() => choice.set("level", last)?,
                None => break,
            }
            name = before;
        }
        Ok(Self { name: name.into(), ..choice })
    }
}

impl Display for ShowChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.name)?;
        if self.level > 0 {
            write!(formatter, ":{}", self.level)?;
        }
        if self.slice > 0 {
            write!(formatter, ":slice={}", self.slice)?;
        }
        if let Some(channel) = self.channel {
            write!(formatter, ":channel={}", Self::CHANNELS[channel])?;
        }
        if let Some([black, white]) = self.range {
            write!(formatter, ":range={black}..{white}")?;
        }
        if let Some(rows) = &self.rows {
            write!(formatter, ":rows={}..{}", rows.start, rows.end)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_read_in_any_order_and_written_in_one() {
        let choice: ShowChoice = "a:b/fog:range=-1..0.5:channel=Y:2:slice=7".parse().unwrap();
        let expected =
            ShowChoice { level: 2, slice: 7, channel: Some(1), range: Some([-1.0, 0.5]), ..ShowChoice::new("a:b/fog") };
        assert_eq!(choice, expected);
        assert_eq!(choice.to_string(), "a:b/fog:2:slice=7:channel=g:range=-1..0.5");
        assert_eq!("lights:rows=3..5".parse::<ShowChoice>().unwrap().to_string(), "lights:rows=3..5");
    }

    #[test]
    fn a_mistake_is_quoted() {
        for part in ["slice=-1", "channel=q", "range=1..1", "range=0..inf", "range=3", "rows=5..5"] {
            assert!(format!("depth:{part}").parse::<ShowChoice>().unwrap_err().contains(part));
        }
        assert!("depth:slab=1".parse::<ShowChoice>().unwrap_err().contains("`slab` is none of"));
    }
}
