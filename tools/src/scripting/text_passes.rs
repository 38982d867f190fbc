//! Passes that are given as HLSL text, with arrays as their inputs.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail, ensure};
use glam::{UVec2, uvec2};
use lucerna_framegraph::{Format, Graph, Image, ImageDesc, ShaderSources};
use lucerna_passes::post::post;
use lucerna_passes::{Extensions, Frame, Point};

use super::arrays::{ArrayValues, NumberArray};
use crate::usage_error::UsageError;

/// What the stock images of a `--post` shader are called.
const TAKEN_NAMES: [&str; 3] = ["source", "target", "previous"];

/// An array in the form that the GPU takes.
enum PassInput {
    Floats(Vec<f32>),
    Ints(Vec<i32>),
    Uints(Vec<u32>),
    Texels(ImageDesc, Vec<u32>),
}

struct TextPass {
    name: String,
    /// What its text is looked up as. Shaders are kept by that, so another text gets another.
    file: String,
    hlsl: String,
    inputs: Vec<(String, PassInput)>,
}

#[derive(Default)]
struct TextPassList {
    passes: Vec<Arc<TextPass>>,
    text_count: u32,
}

/// Clones share one list.
#[derive(Clone, Default)]
pub(super) struct TextPasses(Arc<Mutex<TextPassList>>);

impl TextPasses {
    /// Where the compiler finds the texts.
    pub fn sources(&self) -> ShaderSources {
        let shared = self.clone();
        ShaderSources::new().embedded(move |file| {
            shared.list().passes.iter().find(|pass| pass.file == file).map(|pass| pass.hlsl.clone().into_bytes().into())
        })
    }

    /// Makes frames run whichever passes are in the list at the time.
    pub fn add_to(&self, extensions: &mut Extensions) {
        let shared = self.clone();
        extensions.add(Point::Hdr, move |frame, source| {
            // The compiler needs the lock while a pass is declared.
            let passes = shared.list().passes.clone();
            passes.iter().fold(source, |image, pass| pass.declare(frame, image))
        });
    }

    pub fn set(&self, name: &str, hlsl: String, arrays: Vec<(String, NumberArray)>) -> Result<()> {
        check_name("a pass", name)?;
        let mut inputs = Vec::new();
        for (name, array) in arrays {
            check_name("an input", &name)?;
            ensure!(!TAKEN_NAMES.contains(&&*name), UsageError(format!("an input cannot be called `{name}`")));
            let input = PassInput::of(array).map_err(|problem| UsageError(format!("the input `{name}` {problem}")))?;
            inputs.push((name, input));
        }
        let mut list = self.list();
        let place = list.passes.iter().position(|pass| pass.name == name);
        let file = match place.map(|place| &list.passes[place]).filter(|old| old.hlsl == hlsl) {
            Some(old) => old.file.clone(),
            None => {
                list.text_count += 1;
                format!("text-{}/{name}.hlsl", list.text_count)
            }
        };
        let pass = Arc::new(TextPass { name: name.into(), file, hlsl, inputs });
        match place {
            Some(place) => list.passes[place] = pass,
            None => list.passes.push(pass),
        }
        Ok(())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let passes = &mut self.list().passes;
        let Some(place) = passes.iter().position(|pass| pass.name == name) else {
            bail!(UsageError::unknown("pass given as text", name, passes.iter().map(|pass| &*pass.name)));
        };
        passes.remove(place);
        Ok(())
    }

    fn list(&self) -> MutexGuard<'_, TextPassList> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl TextPass {
    fn declare(&self, frame: &mut Frame, source: Image) -> Image {
        self.inputs.iter().for_each(|(name, input)| input.upload(frame.graph, name));
        post(frame, source, Path::new(&self.file))
    }
}

impl PassInput {
    /// One axis makes a buffer. Rows and columns make an image, with a third axis for its channels.
    fn of(NumberArray { shape, values }: NumberArray) -> Result<Self, String> {
        if shape.contains(&0) {
            return Err("is empty".into());
        }
        let size = |rows: usize, columns: usize| uvec2(columns as u32, rows as u32);
        match (&shape[..], values) {
            ([_], ArrayValues::Float(values)) => Ok(Self::Floats(values)),
            ([_], ArrayValues::Int(values)) => Ok(Self::Ints(values)),
            ([_], ArrayValues::Uint(values)) => Ok(Self::Uints(values)),
            (&[rows, columns], values) => Self::image(size(rows, columns), 1, values),
            (&[rows, columns, channels @ 1..=4], values) => Self::image(size(rows, columns), channels, values),
            _ => Err(format!("has the shape {shape:?}: give one axis, or rows and columns with up to 4 channels")),
        }
    }

    fn image(size: UVec2, channels: usize, values: ArrayValues) -> Result<Self, String> {
        let (mut words, [one, two, four]) = match values {
            ArrayValues::Float(values) => {
                (bytemuck::cast_vec(values), [Format::R32Float, Format::Rg32Float, Format::Rgba32Float])
            }
            ArrayValues::Uint(values) => (values, [Format::R32Uint, Format::Rg32Uint, Format::Rgba32Uint]),
            _ => return Err("is an image, so it must hold floats or unsigned integers".into()),
        };
        if channels == 3 {
            // No format has three channels.
            words = words.chunks_exact(3).flat_map(|texel| [texel[0], texel[1], texel[2], 0]).collect();
        }
        Ok(Self::Texels(ImageDesc::new([one, two, four, four][channels - 1], size), words))
    }

    /// The shader finds it among the frame's resources.
    fn upload(&self, graph: &mut Graph, name: &str) {
        match self {
            Self::Floats(values) => _ = graph.upload(name, values),
            Self::Ints(values) => _ = graph.upload(name, values),
            Self::Uints(values) => _ = graph.upload(name, values),
            Self::Texels(desc, words) => {
                let mut image = graph.image(name, *desc);
                graph.write_image(&mut image, words);
            }
        }
    }
}

fn check_name(owner: &str, name: &str) -> Result<()> {
    let is_plain = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    ensure!(is_plain, UsageError(format!("`{name}` cannot name {owner}: use letters, digits and underscores")));
    Ok(())
}
