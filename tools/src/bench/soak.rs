//! Runs for many frames through resizes, shader reloads and scene changes, and reports memory along the way.

use anyhow::Result;
use glam::{Vec3, uvec2};
use lucerna_content::TriangleMesh;
use lucerna_engine::{Mesh, Transform};
use serde::Serialize;

use super::measure::peak_rss_mb;
use crate::app::{HYBRID, PATH};
use crate::files::OutputFile;
use crate::{App, SceneOptions, Session};

/// Each kind of change happens once in this many frames.
const CYCLE: u32 = 20;
/// The frames of a cycle that have one pipeline and one size.
const PHASE: u32 = CYCLE / 4;
/// How many times memory is read, at equal intervals.
const READINGS: u32 = 10;

#[derive(Clone, Debug, clap::Args)]
pub struct Soak {
    #[command(flatten)]
    scene: SceneOptions,
    /// How many frames to run, rounded up to a multiple of 200
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    frames: u32,
}

#[derive(Default, Serialize)]
pub(super) struct SoakReport {
    device: String,
    frames: u32,
    reloads: u64,
    /// The most so far, at each reading. `None` where the system does not tell.
    peak_rss_mb: Vec<Option<f64>>,
    /// The most since the last reading.
    gpu_mb: Vec<f64>,
}

impl Soak {
    pub(super) fn run(&self, app: &App) -> Result<SoakReport> {
        let folder = tempfile::tempdir()?;
        let shader = OutputFile::new(folder.path().join("soak.hlsl"))?;
        shader.write(shader_text(0))?;
        let mut options = self.scene.clone();
        options.post.push(shader.path().into());
        let mut session = Session::open(app, &options, HYBRID)?;
        session.gpu.set_hot_reload(true);

        let mut report = SoakReport { device: session.gpu.device().info().name.clone(), ..SoakReport::default() };
        for _ in 0..READINGS {
            let mut gpu_bytes = 0;
            for _ in 0..self.frames.div_ceil(READINGS * CYCLE) {
                let cycle = report.frames / CYCLE + 1;
                session.open_scene(&options, options.load(&*app.scene, &|_| {})?.0);
                shader.write(shader_text(cycle))?;
                gpu_bytes = gpu_bytes.max(run_cycle(&mut session, cycle)?);
                report.frames += CYCLE;
            }
            report.peak_rss_mb.push(peak_rss_mb());
            report.gpu_mb.push(gpu_bytes as f64 / f64::from(1 << 20));
        }
        Ok(SoakReport { reloads: session.gpu.reload_count(), ..report })
    }
}

/// Returns the most GPU memory that any phase has held with the GPU idle.
fn run_cycle(session: &mut Session, cycle: u32) -> Result<u64> {
    let full_size = session.renderer.options.film.size;
    let mut gpu_bytes = 0;
    for frame in 0..CYCLE {
        // Sizes seldom repeat, so that anything kept for each size shows as growth.
        let shrink = if frame < CYCLE / 2 { uvec2(0, 0) } else { uvec2(cycle % 13, cycle % 11) };
        session.renderer.options.film.size = (full_size.saturating_sub(shrink)).max(uvec2(1, 1));
        session.mode = if frame % (2 * PHASE) < PHASE { HYBRID } else { PATH }.into();
        session.world.spawn((Mesh::new(TriangleMesh::cube()), Transform::at(Vec3::NEG_Y * (2 + frame) as f32)));
        session.set_time(frame as f32 / 60.0);
        session.run_frame()?;
        // What frames in flight still hold depends on their timing. A frame follows, so each change still meets one.
        if frame % PHASE == PHASE - 2 {
            session.gpu.wait_idle()?;
            gpu_bytes = gpu_bytes.max(session.gpu.device().memory_usage().allocated_bytes);
        }
    }
    Ok(gpu_bytes)
}

/// A `--post` shader that compiles to something new for each number.
fn shader_text(number: u32) -> String {
    format!(
        "Texture2D<float4> source; RWTexture2D<float4> target;
         [numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID) {{ target[p] = source[p] * (1 + {number}e-4); }}"
    )
}
