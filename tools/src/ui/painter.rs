//! Draws egui's output, and the rendered images within it, with raster passes of the frame graph.

use std::collections::HashMap;

use egui::epaint::{ImageData, ImageDelta, Primitive};
use egui::{ClippedPrimitive, TextureId, TexturesDelta};
use glam::{UVec2, Vec2, uvec2, vec2};
use lucerna_framegraph::{Blend, Draw, Format, Graph, Image, ImageDesc, Load, gpu_struct};

gpu_struct! {
    /// A corner of one of the interface's triangles.
    struct UiVertex {
        /// In pixels from the target's top left corner.
        position: Vec2,
        uv: Vec2,
        /// Four bytes, red lowest.
        color: u32,
        _pad: [u32; 3],
    }

    /// What the triangles of one pass share.
    struct UiLayer {
        /// The target's, in pixels.
        size: Vec2,
        /// 1 if the texture's alpha is ignored.
        is_opaque: u32,
        _pad: u32,
    }
}

/// How the interface refers to the two images given to [`Painter::paint`].
pub(crate) const VIEWS: [TextureId; 2] = [TextureId::User(0), TextureId::User(1)];

/// One of egui's textures, such as its glyphs.
#[derive(Default)]
struct UiTexture {
    size: UVec2,
    texels: Vec<[u8; 4]>,
    /// How many graphs had been discarded when it was uploaded. One more may have been the one with the upload.
    uploaded_at: Option<u64>,
}

impl UiTexture {
    fn patch(&mut self, change: &ImageDelta) {
        let ImageData::Color(patch) = &change.image;
        if change.is_whole() {
            self.size = uvec2(patch.width() as u32, patch.height() as u32);
            self.texels.resize(patch.pixels.len(), [0; 4]);
        }
        let [left, top] = change.pos.unwrap_or_default();
        let rows = self.texels.chunks_mut(self.size.x.max(1) as usize).skip(top);
        for (row, patch_row) in rows.zip(patch.pixels.chunks(patch.width().max(1))) {
            row[left..].iter_mut().zip(patch_row).for_each(|(texel, color)| *texel = color.to_array());
        }
        self.uploaded_at = None;
    }

    fn image(&mut self, graph: &mut Graph, name: &str) -> Image {
        let mut image = graph.persistent_image(name, ImageDesc::new(Format::Rgba8Unorm, self.size));
        if self.uploaded_at.replace(graph.discarded()) != self.uploaded_at || image.is_fresh() {
            graph.write_image(&mut image, &self.texels);
        }
        image
    }
}

/// Keeps egui's textures, and the triangles of its last frame.
#[derive(Default)]
pub(crate) struct Painter {
    textures: HashMap<TextureId, UiTexture>,
    /// The textures that egui needs for one more frame.
    expiring: Vec<TextureId>,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Painter {
    /// Takes what a frame of egui has drawn.
    pub fn take(&mut self, context: &egui::Context, output: &mut egui::FullOutput) {
        self.update_textures(&mut output.textures_delta);
        self.pixels_per_point = output.pixels_per_point;
        self.primitives = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
    }

    fn update_textures(&mut self, changes: &mut TexturesDelta) {
        for id in self.expiring.drain(..) {
            self.textures.remove(&id);
        }
        for (id, patches) in &changes.set {
            patches.iter().for_each(|patch| self.textures.entry(*id).or_default().patch(patch));
        }
        self.expiring.extend(changes.free.iter());
        changes.clear();
    }

    /// Draws that over `target`, in one pass for each run of triangles with the same texture. `views` are what
    /// [`VIEWS`] stand for.
    pub fn paint(&mut self, graph: &mut Graph, name: &str, target: &mut Image, views: &[Image]) {
        let shapes = UiShapes::new(&self.primitives, target.extent(), self.pixels_per_point);
        if shapes.runs.is_empty() {
            return;
        }
        let vertices = graph.upload("ui vertices", &shapes.vertices);
        let indices = graph.upload("ui indices", &shapes.indices);
        let mut images: HashMap<_, _> = VIEWS.into_iter().zip(views.iter().cloned()).collect();
        for (id, draws) in shapes.runs {
            if let (TextureId::Managed(number), Some(texture)) = (id, self.textures.get_mut(&id)) {
                images.entry(id).or_insert_with(|| texture.image(graph, &format!("{name} texture {number}")));
            }
            let Some(image) = images.get(&id) else { continue };
            let layer = UiLayer { size: target.extent().as_vec2(), is_opaque: VIEWS.contains(&id).into(), _pad: 0 };
            graph
                .raster("passes/ui.hlsl")
                .name(name)
                .color(target, Load::Keep)
                .blend(Blend::Premultiplied)
                .read("vertices", &vertices)
                .read("source", image)
                .constants(layer)
                .indices(&indices)
                .draw_each(draws);
        }
    }
}

/// One frame of the interface, ready to draw.
#[derive(Default)]
struct UiShapes {
    vertices: Vec<UiVertex>,
    indices: Vec<u32>,
    runs: Vec<(TextureId, Vec<Draw>)>,
}

impl UiShapes {
    /// `size` is the target's, in pixels.
    fn new(primitives: &[ClippedPrimitive], size: UVec2, pixels_per_point: f32) -> Self {
        let in_pixels = |point: egui::Pos2| vec2(point.x, point.y) * pixels_per_point;
        let in_target = |point| in_pixels(point).round().as_uvec2().min(size);
        let mut shapes = Self::default();
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let scissor = in_target(clip_rect.min)..in_target(clip_rect.max);
            let (Primitive::Mesh(mesh), true) = (primitive, scissor.start.cmplt(scissor.end).all()) else { continue };
            let (first_vertex, first_index) = (shapes.vertices.len() as u32, shapes.indices.len() as u32);
            shapes.vertices.extend(mesh.vertices.iter().map(|vertex| UiVertex {
                position: in_pixels(vertex.pos),
                uv: vec2(vertex.uv.x, vertex.uv.y),
                color: u32::from_le_bytes(vertex.color.to_array()),
                _pad: [0; 3],
            }));
            shapes.indices.extend(mesh.indices.iter().map(|index| first_vertex + index));
            let draw = Draw { scissor: Some(scissor), ..Draw::new(first_index..shapes.indices.len() as u32) };
            match shapes.runs.last_mut() {
                Some((texture, draws)) if *texture == mesh.texture_id => draws.push(draw),
                _ => shapes.runs.push((mesh.texture_id, vec![draw])),
            }
        }
        shapes
    }
}
