//! The loop of `tools/python/examples/dataset.py`, in Rust: `dataset FOLDER [VIEWS [SIDE]]`.

use std::f32::consts::TAU;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use lucerna::App;
use lucerna::framegraph::bytemuck::cast_slice;
use lucerna::glam::{Vec3, vec3};
use lucerna::scripting::{ArrayValues, LoadedScene, NumberArray, OpenRenderer};

const NAMES: [&str; 3] = ["radiance", "linear_depth", "entity"];
/// The first frames compile shaders and fill the history.
const WARM_UP_FRAMES: u32 = 20;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().context("usage: dataset FOLDER [VIEWS [SIDE]]")?);
    let views: usize = arguments.next().map_or(Ok(1000), |text| text.parse())?;
    let side: u32 = arguments.next().map_or(Ok(512), |text| text.parse())?;
    fs::create_dir_all(&folder)?;

    let (app, options) = (App::new(), ["--mode=hybrid".into(), format!("--size={side}x{side}").into()]);
    let mut renderer = OpenRenderer::new(&app, &LoadedScene::read(&app, None)?, &options)?;
    let camera = renderer.camera().context("the demo has no camera")?;
    let mut painted = Vec::new();
    for (id, kind, ..) in renderer.list_entities() {
        if kind == "Mesh" && renderer.fields(id, "Material")?.iter().any(|(name, _)| name == "base_colour") {
            painted.push(id);
        }
    }
    for _ in 0..WARM_UP_FRAMES {
        renderer.step(0.0, &[])?;
    }

    let (start, names) = (Instant::now(), NAMES.map(String::from));
    for view in 0..views {
        let (sin, cos) = (TAU * view as f32 / views as f32).sin_cos();
        renderer.look_at(camera, vec3(3.0 * sin, 1.6, 3.0 * cos), 0.8 * Vec3::Y, Vec3::Y)?;
        let colour = [1.0, 2.0, 3.0].map(|speed: f64| 0.5 + 0.4 * (view as f64 * speed).sin());
        let fields = [("base_colour".into(), vec![colour.into()])];
        renderer.set_fields(&[painted[view % painted.len()]], "Material", &fields)?;
        for (name, array) in NAMES.iter().zip(renderer.step(0.0, &names)?) {
            save(&folder.join(format!("{view:04}-{name}.npy")), &array)?;
        }
    }
    println!("{:.2} ms for each view", 1e3 * start.elapsed().as_secs_f64() / views as f64);
    Ok(())
}

/// Writes an image in version 1 of NumPy's format.
fn save(path: &Path, NumberArray { shape, values }: &NumberArray) -> Result<()> {
    let (kind, bytes): (_, &[u8]) = match values {
        ArrayValues::Float(values) => ('f', cast_slice(values)),
        ArrayValues::Int(values) => ('i', cast_slice(values)),
        _ => bail!("the data set holds only floats and ids"),
    };
    let shape = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    let header = format!("{{'descr': '<{kind}4', 'fortran_order': False, 'shape': ({shape})}}\n");
    let mut file = File::create(path)?;
    file.write_all(&[b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat())?;
    Ok(file.write_all(bytes)?)
}
