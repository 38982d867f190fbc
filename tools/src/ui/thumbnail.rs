//! Small pictures of a material's textures.

use std::sync::Arc;

use egui::{Color32, ColorImage, Id, Image, Rgba, TextureHandle, TextureOptions, Ui};
use glam::{Vec2, Vec3, vec2};
use lucerna_content::{Texture, TextureNode};

/// A picture's side: in pixels, in points beside its name, and in points under the cursor.
const PIXELS: usize = 128;
const SMALL: f32 = 36.0;
const LARGE: f32 = 192.0;
/// How many pictures are kept.
const MOST_KEPT: usize = 32;
/// How many cells of a checkerboard a picture shows along each side.
const CHECKS: f32 = 4.0;

/// The newest last.
type Thumbnails = Vec<(Arc<TextureNode>, TextureHandle)>;

/// Shows `node` times `tint`, and a larger picture under the cursor.
pub(crate) fn show(ui: &mut Ui, node: &Arc<TextureNode>, tint: Vec3) {
    let id = Id::new("thumbnails");
    let mut kept: Thumbnails = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let handle = match kept.iter().position(|(known, _)| Arc::ptr_eq(known, node)) {
        Some(index) => kept.remove(index).1,
        None => ui.ctx().load_texture("thumbnail", picture(&Texture::Node(node.clone())), TextureOptions::LINEAR),
    };
    let image = |side: f32| Image::new((handle.id(), egui::vec2(side, side))).tint(color(tint)).corner_radius(3.0);
    ui.add(image(SMALL)).on_hover_ui(|ui| {
        ui.add(image(LARGE));
        if let TextureNode::Image(texture) = &**node {
            let bitmap = &texture.image;
            ui.label(format!("{}, {}x{}", bitmap.name, bitmap.size.x, bitmap.size.y));
        }
    });
    kept.drain(..kept.len().saturating_sub(MOST_KEPT));
    kept.push((node.clone(), handle));
    ui.data_mut(|data| data.insert_temp(id, kept));
}

/// A linear colour, clipped to what a screen shows.
pub(crate) fn color(linear: Vec3) -> Color32 {
    let Vec3 { x, y, z } = linear.clamp(Vec3::ZERO, Vec3::ONE);
    Rgba::from_rgb(x, y, z).into()
}

fn picture(texture: &Texture) -> ColorImage {
    const SAMPLES: [Vec2; 4] = [vec2(0.375, 0.125), vec2(0.875, 0.375), vec2(0.125, 0.625), vec2(0.625, 0.875)];
    let pixel = |index: usize| {
        let corner = vec2((index % PIXELS) as f32, (index / PIXELS) as f32);
        let sum: Vec3 = SAMPLES.iter().map(|offset| value_at(texture, (corner + offset) / PIXELS as f32)).sum();
        color(sum / SAMPLES.len() as f32)
    };
    ColorImage::new([PIXELS; 2], (0..PIXELS * PIXELS).map(pixel).collect())
}

/// Each image fills the unit square once, whatever its mapping. What only a surface can give is a flat colour.
fn value_at(texture: &Texture, place: Vec2) -> Vec3 {
    let Texture::Node(node) = texture else { return texture.average() };
    match &**node {
        TextureNode::Image(source) => {
            let texel = (place * source.image.size.as_vec2()).as_uvec2().min(source.image.size - 1);
            source.channel.of(source.image.texel(texel.x, texel.y))
        }
        TextureNode::Product(first, second) => value_at(first, place) * value_at(second, place),
        TextureNode::Mix { from, to, amount } => {
            let from = value_at(from, place);
            from + (value_at(to, place) - from) * value_at(amount, place)
        }
        TextureNode::Checkerboard { even, odd, .. } => {
            let is_even = (place * CHECKS).as_uvec2().element_sum().is_multiple_of(2);
            value_at(if is_even { even } else { odd }, place)
        }
        TextureNode::VertexColor(_)
        | TextureNode::Noise { .. }
        | TextureNode::Dots(_)
        | TextureNode::Facing(_)
        | TextureNode::V => texture.average(),
    }
}
