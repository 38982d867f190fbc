//! A buffer as a table: a row for each element, and a column for each number of its struct.

use lucerna_framegraph::{Buffer, GpuType, Layout, Scalar, Shape};

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// A buffer with no element type has a word in each row.
pub(super) fn row_layout(buffer: &Buffer) -> &'static Layout {
    buffer.element().unwrap_or(u32::LAYOUT)
}

pub(super) fn row_count(buffer: &Buffer) -> u32 {
    (buffer.size() / row_layout(buffer).size as u64) as u32
}

/// The name of a type, as a shader would give it.
pub(super) fn type_name(layout: &Layout) -> String {
    match layout.shape {
        Shape::Opaque => format!("{} bits", 8 * layout.size),
        Shape::Vector(scalar, count) => scalar.hlsl(count),
        Shape::Matrix(side) => format!("float{side}x{side}"),
        Shape::Array(element, count) => format!("{}[{count}]", type_name(element)),
        Shape::Struct(name, _) => name.into(),
    }
}

/// One number of each row.
#[derive(Clone, Debug)]
pub(super) struct TableColumn {
    /// Such as `position.x` or `rows[2].w`.
    pub name: String,
    /// Its bytes within the row.
    pub offset: usize,
    size: usize,
    /// `None` for bytes that shaders have no type for.
    scalar: Option<Scalar>,
}

impl TableColumn {
    /// The columns of a type, without its padding.
    pub fn all_of(layout: &Layout) -> Vec<Self> {
        let mut columns = Vec::new();
        add_columns(&mut columns, "", 0, layout);
        for column in &mut columns {
            column.name = if column.name.is_empty() { "value" } else { column.name.trim_start_matches('.') }.into();
        }
        columns
    }

    /// Its kind and its size in bytes, as in NumPy's `f4`.
    pub fn type_code(&self) -> String {
        let kind = match self.scalar {
            Some(Scalar::Float) => 'f',
            Some(Scalar::Int) => 'i',
            Some(Scalar::Uint | Scalar::Uint64) => 'u',
            None => 'V',
        };
        format!("{kind}{}", self.size)
    }

    /// A float has as many digits as tell it from its neighbours.
    pub fn text(&self, row: &[u8]) -> String {
        let bytes = &row[self.offset..][..self.size];
        let bits = || bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self.scalar {
            Some(Scalar::Float) => format!("{:?}", f32::from_bits(bits() as u32)),
            Some(Scalar::Int) => (bits() as i32).to_string(),
            Some(Scalar::Uint | Scalar::Uint64) => bits().to_string(),
            None => bytes.iter().rev().fold("0x".into(), |text, byte| format!("{text}{byte:02x}")),
        }
    }
}

fn add_columns(columns: &mut Vec<TableColumn>, name: &str, offset: usize, layout: &Layout) {
    match layout.shape {
        Shape::Opaque => columns.push(TableColumn { name: name.into(), offset, size: layout.size, scalar: None }),
        Shape::Vector(scalar, count) => {
            let size = layout.size / count as usize;
            for (index, component) in COMPONENTS.iter().take(count as usize).enumerate() {
                let name = if count == 1 { name.into() } else { format!("{name}.{component}") };
                columns.push(TableColumn { name, offset: offset + index * size, size, scalar: Some(scalar) });
            }
        }
        Shape::Matrix(side) => {
            // It is stored column after column, and indexed as in HLSL, by row and then by column.
            let (side, size, scalar) = (side as usize, size_of::<f32>(), Some(Scalar::Float));
            for row in 0..side {
                for column in 0..side {
                    let (name, offset) = (format!("{name}[{row}][{column}]"), offset + (column * side + row) * size);
                    columns.push(TableColumn { name, offset, size, scalar });
                }
            }
        }
        Shape::Array(element, count) => {
            for index in 0..count {
                add_columns(columns, &format!("{name}[{index}]"), offset + index * element.size, element);
            }
        }
        Shape::Struct(_, fields) => {
            for field in fields.iter().filter(|field| !field.name.starts_with('_')) {
                add_columns(columns, &format!("{name}.{}", field.name), offset + field.offset, field.layout);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{IVec2, Mat4, Vec3};
    use lucerna_framegraph::bytemuck::bytes_of;
    use lucerna_framegraph::gpu_struct;

    use super::*;

    gpu_struct! {
        struct EveryKindOfField {
            transform: Mat4,
            address: u64,
            cell: IVec2,
            weights: [f32; 2],
            _pad: [u32; 2],
        }
    }

    fn cells<T: GpuType>(value: T) -> Vec<String> {
        let cell = |column: &TableColumn| format!("{}={}", column.name, column.text(bytes_of(&value)));
        TableColumn::all_of(T::LAYOUT).iter().map(cell).collect()
    }

    #[test]
    fn each_number_of_a_struct_has_a_column() {
        let transform = Mat4::from_translation(7.0 * Vec3::X);
        let (cell, weights) = (IVec2::new(-3, 4), [0.1, f32::NAN]);
        let found = cells(EveryKindOfField { transform, address: 1 << 40, cell, weights, _pad: [9; 2] });
        assert_eq!(found[3], "transform[0][3]=7.0");
        assert_eq!(found[16..], ["address=1099511627776", "cell.x=-3", "cell.y=4", "weights[0]=0.1", "weights[1]=NaN"]);
        assert_eq!(cells(0x1a2u16), ["value=0x01a2"]);
        assert_eq!(cells(Vec3::Y), ["x=0.0", "y=1.0", "z=0.0"]);
    }
}
