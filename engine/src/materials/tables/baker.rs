//! Declares the compute passes of `hlsl/engine/tables`, once for each new table.

use std::collections::BTreeMap;

use glam::{Vec3, uvec2, uvec3};
use lucerna_framegraph::{Bindings, Buffer, GpuType, Graph, gpu_constants, gpu_struct};

use super::coat::Coat;
use super::layers::{Layers, MAX_EVENTS};
use super::{ALBEDO_SIZE, COAT_COLUMNS, MAX_BASE_BOUNCES, REFRACTION_TABLES, RESPONSE_COLUMNS};

gpu_constants! { BakeConstants {
    /// How many threads share the random walks of one entry.
    pub const WALK_THREADS: u32 = 64;
    /// The steps of Roberts's sequence in three dimensions, and the square root of 2 for a fourth.
    pub const EVEN_STEP_X: u32 = fixed_fraction(0.819_172_513_396);
    pub const EVEN_STEP_Y: u32 = fixed_fraction(0.671_043_606_704);
    pub const EVEN_STEP_Z: u32 = fixed_fraction(0.549_700_477_902);
    pub const EVEN_STEP_W: u32 = fixed_fraction(std::f64::consts::SQRT_2);
} }

gpu_struct! {
    pub struct RefractionBake {
        /// Where the tables start.
        pub first: u32,
        pub _pad: [u32; 3],
    }
}

/// Keeps each dispatch short, and within the device's limits.
const MOST_ROWS_IN_A_PASS: usize = 1024;
/// One for the flight through the medium, and two for the next direction.
const NUMBERS_PER_EVENT: u32 = 3;

/// What a table is baked from.
#[derive(Clone, Copy)]
pub enum TableRecipe {
    /// The tables at `TABLE_GGX` and `TABLE_OTHER_LOBES`.
    Albedos,
    Refraction,
    Coat(Coat),
    Response {
        layers: Layers,
        coat_table: u32,
    },
}

impl TableRecipe {
    /// How many entries the table has.
    pub fn size(&self) -> u32 {
        match self {
            Self::Albedos => 2 * ALBEDO_SIZE * ALBEDO_SIZE,
            Self::Refraction => REFRACTION_TABLES * ALBEDO_SIZE * ALBEDO_SIZE,
            Self::Coat(coat) => coat.rows() * COAT_COLUMNS,
            Self::Response { layers, .. } => 1 + layers.rows() * (MAX_BASE_BOUNCES + 1) * RESPONSE_COLUMNS,
        }
    }
}

/// The recipes of the tables in use, by where each starts.
#[derive(Default)]
pub struct Baker {
    all: BTreeMap<u32, TableRecipe>,
    unbaked: BTreeMap<u32, TableRecipe>,
    discarded_graphs: u64,
}

impl Baker {
    pub fn add(&mut self, first: u32, recipe: TableRecipe) {
        self.all.insert(first, recipe);
        self.unbaked.insert(first, recipe);
    }

    pub fn remove(&mut self, first: u32) {
        self.all.remove(&first);
        self.unbaked.remove(&first);
    }

    /// Fills in the tables that the buffer lacks.
    pub fn bake(&mut self, graph: &mut Graph, tables: &mut Buffer) {
        // After a graph that never ran, the buffer is a new one with the CPU's entries alone.
        if std::mem::replace(&mut self.discarded_graphs, graph.discarded()) != graph.discarded() {
            self.unbaked = self.all.clone();
        }
        let (mut coats, mut responses) = (Vec::new(), Vec::new());
        for (first, recipe) in std::mem::take(&mut self.unbaked) {
            match recipe {
                TableRecipe::Albedos => graph
                    .compute("engine/tables/albedo.hlsl")
                    .name("bake albedo")
                    .read_write("material_tables", tables)
                    .dispatch(uvec2(ALBEDO_SIZE, ALBEDO_SIZE)),
                TableRecipe::Refraction => graph
                    .compute("engine/tables/refraction.hlsl")
                    .name("bake refraction")
                    .read_write("material_tables", tables)
                    .constants(RefractionBake { first, _pad: [0; 3] })
                    .dispatch(uvec3(ALBEDO_SIZE, ALBEDO_SIZE, REFRACTION_TABLES)),
                TableRecipe::Coat(coat) => coats.extend(coat.bakes(first)),
                TableRecipe::Response { layers, coat_table } => responses.extend(layers.bakes(first, coat_table)),
            }
        }
        bake_rows(graph, "coat", &coats, COAT_COLUMNS, &Bindings::new(), tables);
        if !responses.is_empty() {
            // A response reads its coat's table and its clarity, so it comes last.
            let steps = Bindings::new().read("walk_steps", &graph.upload("walk_steps", &walk_steps()));
            let hazy = Vec::from_iter(responses.iter().copied().filter(|it| it.row == 0 && it.albedo != Vec3::ZERO));
            bake_rows(graph, "clarity", &hazy, WALK_THREADS, &steps, tables);
            bake_rows(graph, "response", &responses, RESPONSE_COLUMNS * WALK_THREADS, &steps, tables);
        }
    }
}

/// Runs the shader `name` with this many threads for each row.
fn bake_rows<T: GpuType>(
    graph: &mut Graph,
    name: &str,
    rows: &[T],
    threads: u32,
    more: &Bindings,
    tables: &mut Buffer,
) {
    for rows in rows.chunks(MOST_ROWS_IN_A_PASS) {
        let uploaded = graph.upload(&format!("{name}_rows"), rows);
        graph
            .compute(&format!("engine/tables/{name}.hlsl"))
            .name(&format!("bake {name}"))
            .bind(more)
            .read("rows", &uploaded)
            .read_write("material_tables", tables)
            .dispatch(uvec2(threads, rows.len() as u32));
    }
}

/// The steps of a Kronecker sequence with a dimension for each number of a walk: the square roots of the primes.
fn walk_steps() -> Vec<u32> {
    let is_prime = |&number: &u32| (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor));
    let primes = (2..).filter(is_prime).take((NUMBERS_PER_EVENT * MAX_EVENTS) as usize);
    primes.map(|prime| fixed_fraction(f64::from(prime).sqrt())).collect()
}

/// What follows the point, as a fraction of 2³².
const fn fixed_fraction(number: f64) -> u32 {
    (number * (1u64 << 32) as f64) as u64 as u32
}
