//! The types of number that glTF's buffers hold.

/// The type of one number in a buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    /// The specification leaves it out, but some exporters use it for indices.
    I32,
    U32,
    F32,
}

impl Component {
    pub fn from_code(code: u32) -> Result<Self, String> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5124 => Self::I32,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("{code} is not a component type")),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    /// The bits of the number at the start of `bytes`. An index has no sign, whatever its type says.
    #[inline]
    pub fn read_index(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    /// The number at the start of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> f32 {
        let bits = self.read_index(bytes);
        match self {
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::I32 => bits.cast_signed() as f32,
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
            Self::F32 => f32::from_bits(bits),
        }
    }

    /// What a normalized number of this type stands for.
    pub fn fraction(self, number: f32) -> f32 {
        let largest = match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::I32 | Self::U32 | Self::F32 => return number,
        };
        (number / largest).max(-1.0)
    }
}
