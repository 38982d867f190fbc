//! Reads the numbers of a PLY file, as text or in either byte order.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq)]
pub enum PlyFormat {
    Ascii,
    LittleEndian,
    BigEndian,
}

impl PlyFormat {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "ascii" => Some(Self::Ascii),
            "binary_little_endian" => Some(Self::LittleEndian),
            "binary_big_endian" => Some(Self::BigEndian),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum PlyScalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl PlyScalar {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return None,
        })
    }
}

/// A place in a file. It does not move past what it cannot read.
pub struct Cursor<'a> {
    file: &'a [u8],
    rest: &'a [u8],
    pub format: PlyFormat,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, rest: file, format: PlyFormat::Ascii }
    }

    pub fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    /// The line of a text, or else the byte.
    pub fn place(&self) -> String {
        let read = &self.file[..self.file.len() - self.rest.len()];
        match self.format {
            PlyFormat::Ascii => format!("line {}", 1 + read.iter().filter(|&&byte| byte == b'\n').count()),
            _ => format!("byte {}", read.len()),
        }
    }

    /// Why the next number could not be read.
    pub fn fault(&self) -> String {
        match String::from_utf8_lossy(self.next_word()) {
            word if self.format == PlyFormat::Ascii && !word.is_empty() => {
                format!("{}: {:?} is not a number", self.place(), word.chars().take(40).collect::<String>())
            }
            _ => format!("{}: unexpected end of file", self.place()),
        }
    }

    /// The rest of the line. A comment may be in any encoding.
    pub fn text_line(&mut self) -> Option<Cow<'a, str>> {
        let line = self.rest.split_inclusive(|&byte| byte == b'\n').next()?;
        self.rest = &self.rest[line.len()..];
        Some(String::from_utf8_lossy(line))
    }

    #[inline]
    pub fn number(&mut self, scalar: PlyScalar) -> Option<f64> {
        if self.format == PlyFormat::Ascii {
            return self.written_number();
        }
        Some(match scalar {
            PlyScalar::I8 => i8::from_le_bytes(self.little_endian()?).into(),
            PlyScalar::U8 => u8::from_le_bytes(self.little_endian()?).into(),
            PlyScalar::I16 => i16::from_le_bytes(self.little_endian()?).into(),
            PlyScalar::U16 => u16::from_le_bytes(self.little_endian()?).into(),
            PlyScalar::I32 => i32::from_le_bytes(self.little_endian()?).into(),
            PlyScalar::U32 => u32::from_le_bytes(self.little_endian()?).into(),
            PlyScalar::F32 => f32::from_le_bytes(self.little_endian()?).into(),
            PlyScalar::F64 => f64::from_le_bytes(self.little_endian()?),
        })
    }

    fn little_endian<const SIZE: usize>(&mut self) -> Option<[u8; SIZE]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        if self.format == PlyFormat::BigEndian {
            bytes.reverse();
        }
        Some(bytes)
    }

    fn next_word(&self) -> &'a [u8] {
        self.rest.split(u8::is_ascii_whitespace).next().unwrap_or_default()
    }

    fn written_number(&mut self) -> Option<f64> {
        self.rest = self.rest.trim_ascii_start();
        let word = self.next_word();
        let number = str::from_utf8(word).ok()?.parse().ok()?;
        self.rest = &self.rest[word.len()..];
        Some(number)
    }
}
