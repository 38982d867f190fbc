//! Reads glTF's typed arrays, whether interleaved, sparse or quantized.

use bytemuck::Pod;

use super::Source;
use super::schema::{Accessor, entry};

/// Elements of an accessor that has no buffer view, and so costs its file nothing.
const MOST_IMPLIED_ELEMENTS: usize = 1 << 24;

/// The type of one number in a buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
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
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("{code} is not a component type")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The number at the start of `bytes`.
    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    /// From a stored number to the one that it stands for.
    pub fn dequantize(self, normalized: bool) -> impl Fn(f64) -> f32 {
        let largest = match self {
            Self::I8 if normalized => 127.0,
            Self::U8 if normalized => 255.0,
            Self::I16 if normalized => 32767.0,
            Self::U16 if normalized => 65535.0,
            _ => 1.0,
        };
        move |value| if largest == 1.0 { value as f32 } else { (value as f32 / largest).max(-1.0) }
    }
}

impl Accessor {
    /// The numbers in one element.
    pub fn width(&self) -> Result<usize, String> {
        Ok(match self.kind.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => return Err(format!("the accessor type \"{other}\" cannot be used here")),
        })
    }
}

/// An accessor's numbers, and how many make an element.
pub struct Floats {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Floats {
    /// The elements as vectors or matrices of their own width.
    pub fn elements<T: Pod>(self) -> Result<Vec<T>, String> {
        let needed = size_of::<T>() / 4;
        if self.width != needed {
            return Err(format!("elements need {needed} components, not {}", self.width));
        }
        Ok(bytemuck::pod_collect_to_vec(&self.values))
    }
}

impl Source<'_> {
    pub fn floats(&self, index: usize) -> Result<Floats, String> {
        self.with_accessor(index, |accessor, component| {
            let values = self.read(accessor, component, component.dequantize(accessor.normalized))?;
            match values.iter().position(|value| !value.is_finite()) {
                Some(number) => Err(format!("element {} is NaN or infinite", number / accessor.width()?)),
                None => Ok(Floats { values, width: accessor.width()? }),
            }
        })
    }

    pub fn elements<T: Pod>(&self, index: usize) -> Result<Vec<T>, String> {
        self.floats(index)?.elements().map_err(|cause| format!("accessors[{index}]: {cause}"))
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>, String> {
        self.with_accessor(index, |accessor, component| match (component, accessor.width()?) {
            (Component::U8 | Component::U16 | Component::U32, 1) => {
                self.read(accessor, component, |value| value as u32)
            }
            _ => Err("indices must be unsigned scalars".into()),
        })
    }

    fn with_accessor<T>(
        &self,
        index: usize,
        read: impl FnOnce(&Accessor, Component) -> Result<T, String>,
    ) -> Result<T, String> {
        let accessor = entry(&self.document.accessors, "accessors", index)?;
        let values = Component::from_code(accessor.component_type).and_then(|component| read(accessor, component));
        values.map_err(|cause| format!("accessors[{index}]: {cause}"))
    }

    fn read<T: Pod>(
        &self,
        accessor: &Accessor,
        component: Component,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>, String> {
        let (count, width) = (accessor.count, accessor.width()?);
        let mut values = match accessor.buffer_view {
            Some(view) => self.strided((view, accessor.byte_offset), [count, width], component, &convert)?,
            None if count <= MOST_IMPLIED_ELEMENTS => bytemuck::zeroed_vec(count * width),
            None => return Err(format!("{count} elements with no buffer view exceed {MOST_IMPLIED_ELEMENTS}")),
        };
        if let Some(sparse) = &accessor.sparse {
            let [at, from] = [&sparse.indices, &sparse.values].map(|part| (part.buffer_view, part.byte_offset));
            let place_type = Component::from_code(sparse.indices.component_type)?;
            let places = self.strided(at, [sparse.count, 1], place_type, |place| place as usize)?;
            let replacements = self.strided(from, [sparse.count, width], component, &convert)?;
            for (place, replacement) in places.into_iter().zip(replacements.chunks(width)) {
                let element = values.chunks_mut(width).nth(place);
                element
                    .ok_or_else(|| format!("the sparse index {place} is out of range"))?
                    .copy_from_slice(replacement);
            }
        }
        Ok(values)
    }

    fn strided<T>(
        &self,
        (view, offset): (usize, usize),
        [count, width]: [usize; 2],
        component: Component,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>, String> {
        let (bytes, stride) = self.buffers.view(view)?;
        let size = width * component.size();
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(format!("elements of {size} bytes do not fit a stride of {stride}"));
        }
        let span = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let overrun = || format!("{count} elements at {offset} overrun bufferViews[{view}], of {} bytes", bytes.len());
        let data = bytes.get(offset..).and_then(|rest| rest.get(..span)).ok_or_else(overrun)?;
        let mut values = Vec::with_capacity(count * width);
        for element in data.chunks(stride) {
            values.extend(element[..size].chunks_exact(component.size()).map(|number| convert(component.read(number))));
        }
        Ok(values)
    }
}
