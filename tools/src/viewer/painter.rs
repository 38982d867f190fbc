//! Draws egui's output, and the rendered images within it, as one raster pass of the frame graph.

use egui::epaint::{ImageData, Primitive};
use egui::{ClippedPrimitive, TextureId, TexturesDelta};
use glam::{UVec2, Vec2, uvec2, vec2};
use lucerna_framegraph::{Blend, Draw, Format, Graph, Image, ImageDesc, Load, gpu_constants, gpu_struct};

gpu_struct! {
    /// A corner of one of the interface's triangles.
    struct UiVertex {
        /// In pixels from the window's top left corner.
        position: Vec2,
        uv: Vec2,
        /// Four bytes, red lowest.
        color: u32,
        /// Which image `uv` points into.
        source: u32,
        _pad: [u32; 2],
    }

    /// The window.
    struct UiScreen {
        /// In pixels.
        size: Vec2,
        _pad: [u32; 2],
    }
}

gpu_constants! { UiSources {
    /// egui's glyphs and shapes.
    const UI_ATLAS: u32 = 0;
    /// The rendered image.
    const UI_FIRST_VIEW: u32 = 1;
    /// The right half of a split view.
    const UI_SECOND_VIEW: u32 = 2;
} }

/// How the interface refers to the two images given to [`Painter::paint`].
pub(super) const VIEWS: [TextureId; 2] =
    [TextureId::User(UI_FIRST_VIEW as u64), TextureId::User(UI_SECOND_VIEW as u64)];

/// Keeps egui's atlas, the one texture of its own that the viewer uses.
#[derive(Default)]
pub(super) struct Painter {
    atlas_size: UVec2,
    atlas: Vec<[u8; 4]>,
    is_uploaded: bool,
}

impl Painter {
    pub fn update_atlas(&mut self, mut changes: TexturesDelta) {
        for change in changes.set.remove(&TextureId::default()).into_iter().flatten() {
            let ImageData::Color(patch) = &change.image;
            if change.is_whole() {
                self.atlas_size = uvec2(patch.width() as u32, patch.height() as u32);
                self.atlas.resize(patch.pixels.len(), [0; 4]);
            }
            let [left, top] = change.pos.unwrap_or_default();
            let rows = self.atlas.chunks_mut(self.atlas_size.x as usize).skip(top);
            for (row, patch_row) in rows.zip(patch.pixels.chunks(patch.width().max(1))) {
                row[left..].iter_mut().zip(patch_row).for_each(|(texel, color)| *texel = color.to_array());
            }
            self.is_uploaded = false;
        }
        changes.clear();
    }

    /// Call this when a frame that was painted did not run.
    pub fn forget_upload(&mut self) {
        self.is_uploaded = false;
    }

    /// The window's image. `views` are what [`VIEWS`] stand for.
    pub fn paint(&mut self, graph: &mut Graph, shapes: &UiShapes, views: &[Image]) -> Image {
        let mut atlas = graph.persistent_image("ui atlas", ImageDesc::new(Format::Rgba8Unorm, self.atlas_size));
        if !std::mem::replace(&mut self.is_uploaded, true) || atlas.is_fresh() {
            graph.write_image(&mut atlas, &self.atlas);
        }
        let vertices = graph.upload("ui vertices", &shapes.vertices);
        let indices = graph.upload("ui indices", &shapes.indices);
        let mut window = graph.image("window", ImageDesc::new(Format::Rgba8Unorm, shapes.size));
        graph
            .raster("passes/ui.hlsl")
            .color(&mut window, Load::ZERO)
            .blend(Blend::Premultiplied)
            .read("vertices", &vertices)
            .read("atlas", &atlas)
            .read("first_view", views.first().unwrap_or(&atlas))
            .read("second_view", views.last().unwrap_or(&atlas))
            .constants(UiScreen { size: shapes.size.as_vec2(), _pad: [0; 2] })
            .indices(&indices)
            .draw_each(shapes.draws.iter().cloned());
        window
    }
}

/// One frame of the interface, ready to draw.
#[derive(Default)]
pub(super) struct UiShapes {
    size: UVec2,
    vertices: Vec<UiVertex>,
    indices: Vec<u32>,
    draws: Vec<Draw>,
}

impl UiShapes {
    /// `size` is the window's, in pixels.
    pub fn new(primitives: &[ClippedPrimitive], size: UVec2, pixels_per_point: f32) -> Self {
        let in_pixels = |point: egui::Pos2| vec2(point.x, point.y) * pixels_per_point;
        let in_window = |point| in_pixels(point).round().as_uvec2().min(size);
        let mut shapes = Self { size, ..Self::default() };
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let scissor = in_window(clip_rect.min)..in_window(clip_rect.max);
            let (Primitive::Mesh(mesh), true) = (primitive, scissor.start.cmplt(scissor.end).all()) else { continue };
            let source = if let TextureId::User(view) = mesh.texture_id { view as u32 } else { UI_ATLAS };
            let (first_vertex, first_index) = (shapes.vertices.len() as u32, shapes.indices.len() as u32);
            shapes.vertices.extend(mesh.vertices.iter().map(|vertex| UiVertex {
                position: in_pixels(vertex.pos),
                uv: vec2(vertex.uv.x, vertex.uv.y),
                color: u32::from_le_bytes(vertex.color.to_array()),
                source,
                _pad: [0; 2],
            }));
            shapes.indices.extend(mesh.indices.iter().map(|index| first_vertex + index));
            shapes.draws.push(Draw { scissor: Some(scissor), ..Draw::new(first_index..shapes.indices.len() as u32) });
        }
        shapes
    }
}
