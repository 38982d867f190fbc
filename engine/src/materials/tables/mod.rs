//! Tables that are integrated on the CPU and shared by materials with the same parameters.
//! They all live in one buffer, which `hlsl/lib/bsdf/tables.hlsl` reads.

mod albedo;
mod coat;
mod fourier;
mod layers;
mod noise;
mod refraction;
mod scattering;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec4};
use lucerna_content::FourierTable;
use lucerna_framegraph::{Buffer, Graph, gpu_constants};

pub use self::coat::Coat;
pub use self::layers::{Base, Layers, widening};
use super::layout::FourierMaterial;
use crate::PackedBuffer;
use crate::pool::Pool;

gpu_constants! { TableLayout {
    /// The GGX width of a table's last row. Rows are even in its square root.
    pub const TABLE_MAX_ALPHA: f32 = 2.0;
    /// The rows and columns of each table of albedos.
    pub const ALBEDO_SIZE: u32 = 32;
    /// The tables of a rough boundary: one for each of this many relative indices of refraction, from one over the
    /// greatest to the greatest. They are even in the signed square root of the index's logarithm.
    pub const REFRACTION_TABLES: u32 = 21;
    pub const TABLE_MAX_INDEX: f32 = 4.0;
    pub const COAT_COLUMNS: u32 = 32;
    pub const RESPONSE_COLUMNS: u32 = 16;
    pub const MARBLE_COLORS: u32 = noise::MARBLE.len() as u32;

    /// Where the tables that every scene has start.
    pub const TABLE_GGX: u32 = 0;
    pub const TABLE_OTHER_LOBES: u32 = TABLE_GGX + ALBEDO_SIZE * ALBEDO_SIZE;
    pub const TABLE_PERMUTATION: u32 = TABLE_OTHER_LOBES + ALBEDO_SIZE * ALBEDO_SIZE;
    pub const TABLE_MARBLE: u32 = TABLE_PERMUTATION + noise::PERMUTATION.len() as u32;

    /// The most bounces off a layered base that have a term of their own. pbrt-v4 allows no more by default.
    pub const MAX_BASE_BOUNCES: u32 = 5;
    /// pbrt-v3's plastic has its indices the wrong way round, and so reflects totally at grazing angles.
    pub const PLASTIC_ETA: f32 = 1.0 / 1.5;
    pub const MIN_SHEEN_ALPHA: f32 = 0.01;
    /// The reflectance of glass at normal incidence.
    pub const CLEARCOAT_F0: f32 = 0.04;
} }

/// The GGX widths of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Width {
    pub mean: Vec2,
    /// Whether they have a texture, so that a table needs rows for all widths.
    pub varies: bool,
}

/// The GGX width of a table's row.
fn row_alpha(row: u32, rows: u32) -> f32 {
    TABLE_MAX_ALPHA * (row as f32 / (rows - 1) as f32).powi(2)
}

/// The cosine of a table's column.
fn column_cosine(column: u32, columns: u32) -> f32 {
    (column as f32 / (columns - 1) as f32).powi(2).max(1e-4)
}

/// What a material's struct needs to know of a table.
#[derive(Clone, Default)]
struct Summary {
    clarity: f32,
    /// With the table's source, whose address is in the key.
    fourier: Option<(FourierMaterial, Arc<FourierTable>)>,
}

struct SharedTable {
    range: Range<u32>,
    summary: Summary,
}

pub struct Tables {
    values: PackedBuffer<Vec4>,
    shared: Pool<String, SharedTable>,
}

impl Tables {
    pub fn new() -> Self {
        static FIXED: LazyLock<Vec<Vec4>> = LazyLock::new(|| [albedo::tables(), noise::tables()].concat());
        let mut tables = Self { values: PackedBuffer::new("material_tables"), shared: Pool::default() };
        store(&mut tables.values, &FIXED);
        tables
    }

    /// Returns where the coat's table starts, and adds that to `used`.
    pub fn coat(&mut self, coat: Coat, used: &mut Vec<u32>) -> u32 {
        self.share(format!("{coat:?}"), used, || (coat.table(), Summary::default())).0
    }

    /// Returns where the tables of a rough boundary start, and adds that to `used`.
    pub fn refraction(&mut self, used: &mut Vec<u32>) -> u32 {
        static TABLES: LazyLock<Vec<Vec4>> = LazyLock::new(refraction::tables);
        self.share("refraction".into(), used, || (TABLES.clone(), Summary::default())).0
    }

    /// Returns where the table starts, and the layers' clarity.
    pub fn response(&mut self, layers: Layers, used: &mut Vec<u32>) -> (u32, f32) {
        let (start, summary) = self.share(format!("{layers:?}"), used, || {
            let clarity = layers.clarity();
            (layers.table(clarity), Summary { clarity, fourier: None })
        });
        (start, summary.clarity)
    }

    pub fn fourier(&mut self, source: &Arc<FourierTable>, used: &mut Vec<u32>) -> FourierMaterial {
        let (table, summary) = self.share(format!("{source:p}"), used, || {
            let (values, material) = fourier::resample(source);
            (values, Summary { clarity: 1.0, fourier: Some((material, source.clone())) })
        });
        FourierMaterial { table, ..summary.fourier.map(|fourier| fourier.0).unwrap_or_default() }
    }

    pub fn release(&mut self, start: u32) {
        self.shared.add_users(start, -1);
        while let Some((_, table)) = self.shared.take_unused() {
            self.values.free(table.range);
        }
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Buffer {
        self.values.upload(graph)
    }

    /// `key` names the table by what it is made from.
    fn share(
        &mut self,
        key: String,
        used: &mut Vec<u32>,
        make: impl FnOnce() -> (Vec<Vec4>, Summary),
    ) -> (u32, Summary) {
        let (start, table) = self.shared.acquire(key, || {
            let (values, summary) = make();
            let range = store(&mut self.values, &values);
            (range.start, SharedTable { range, summary })
        });
        used.push(start);
        (start, table.summary.clone())
    }
}

fn store(buffer: &mut PackedBuffer<Vec4>, values: &[Vec4]) -> Range<u32> {
    let range = buffer.allocate(values.len() as u32);
    buffer.slice_mut(range.clone()).copy_from_slice(values);
    range
}
