//! Builds pbrt's textures.

use std::sync::Arc;

use glam::{Affine2, Affine3A, Mat3, UVec2, Vec2, Vec3, vec2};

use super::Version;
use super::builder::Builder;
use super::entity::Entity;
use super::images::grey_stand_in;
use super::names::Namespace;
use super::report::nearest;
use super::syntax::ParameterKind;
use crate::{Bitmap, Channel, Coordinates, Error, ImageTexture, Mapping, NoiseKind, Texture, TextureNode, Wrap};

/// What a texture holds at each point.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Float,
    Spectrum,
}

/// pbrt's `t` runs up an image, whose rows run down.
const FLIP_T: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// The colour of an image, looked up by the surface's own coordinates.
pub fn surface_image(image: Arc<Bitmap>, wrap: Wrap) -> Texture {
    filtered(image, Mapping { source: Coordinates::Uv, transform: FLIP_T }, wrap)
}

fn filtered(image: Arc<Bitmap>, mapping: Mapping, wrap: Wrap) -> Texture {
    TextureNode::Image(ImageTexture { image, channel: Channel::Rgb, mapping, wrap: [wrap; 2], nearest: false }).into()
}

impl Builder<'_> {
    /// A parameter that is a constant or the name of a texture.
    pub fn find_texture(&mut self, entity: &Entity, name: &str, holds: Holds) -> Result<Option<Texture>, Error> {
        let (namespace, kinds) = match holds {
            Holds::Float => (Namespace::FloatTexture, &ParameterKind::FLOAT_OR_TEXTURE[..]),
            Holds::Spectrum => (Namespace::SpectrumTexture, &ParameterKind::COLOR_OR_TEXTURE[..]),
        };
        let Some(parameter) = entity.find(name, kinds) else { return Ok(None) };
        Ok(Some(match parameter.kind {
            ParameterKind::Float => parameter.floats()[0].into(),
            ParameterKind::Texture => {
                let (name, user) = (&parameter.strings()[0], entity.reference());
                let find = |namespace| self.description.names.find(namespace, name, user.1, self.version);
                // pbrt-v4 stops at a float texture in a colour's place, whose meaning is clear.
                let is_grey = self.version == Version::V4 && find(namespace).is_none();
                let grey = find(Namespace::FloatTexture).filter(|_| is_grey).map(|_| Namespace::FloatTexture);
                let found = self.resolve(grey.unwrap_or(namespace), name, user, "the parameter is ignored")?;
                let Some(index) = found else { return Ok(None) };
                self.once(index, |builder| &mut builder.textures, Self::build_texture)?
            }
            _ => self.read_color(entity, parameter)?.passive(self.version).into(),
        }))
    }

    pub fn texture(&mut self, entity: &Entity, name: &str, holds: Holds, default: f32) -> Result<Texture, Error> {
        Ok(self.find_texture(entity, name, holds)?.unwrap_or(default.into()))
    }

    fn build_texture(&mut self, entity: &Entity) -> Result<Texture, Error> {
        let holds = if &*entity.directive.names[1] == "float" { Holds::Float } else { Holds::Spectrum };
        let version = self.version;
        let mut operand = |name, default| self.texture(entity, name, holds, default);
        let texture = match entity.kind() {
            "constant" => operand("value", 1.0)?,
            "scale" if version == Version::V3 => operand("tex1", 1.0)?.times(operand("tex2", 1.0)?),
            "scale" => operand("tex", 1.0)?.times(self.texture(entity, "scale", Holds::Float, 1.0)?),
            "mix" => {
                operand("tex1", 0.0)?.mixed(operand("tex2", 1.0)?, self.texture(entity, "amount", Holds::Float, 0.5)?)
            }
            "checkerboard" => {
                let (even, odd) = (operand("tex1", 1.0)?, operand("tex2", 0.0)?);
                let mapping = match entity.integer("dimension", 2) {
                    2 => self.mapping(entity),
                    _ => Mapping { source: Coordinates::Solid(self.solid_space(entity)), ..Mapping::default() },
                };
                TextureNode::Checkerboard { even, odd, mapping }.into()
            }
            "imagemap" => self.image_texture(entity, holds)?,
            "bilerp" => {
                let corners = [operand("v00", 0.0)?, operand("v10", 0.0)?, operand("v01", 1.0)?, operand("v11", 1.0)?];
                let image = Arc::new(Bitmap::from_fn("bilerp", UVec2::splat(2), |at| {
                    corners[(at.x + 2 * at.y) as usize].average()
                }));
                // The corners are the centres of the four pixels.
                let inset = Affine2::from_translation(Vec2::splat(0.25)) * Affine2::from_scale(Vec2::splat(0.5));
                let mapping = self.mapping(entity);
                filtered(image, Mapping { transform: inset * mapping.transform, ..mapping }, Wrap::Clamp)
            }
            "uv" => {
                const SIDE: u32 = 256;
                self.folder
                    .budget
                    .charge_array::<[f32; 4]>(SIDE.pow(2) as usize)
                    .map_err(|cause| entity.error(cause))?;
                let ramp =
                    Bitmap::from_fn("uv", UVec2::splat(SIDE), |at| ((at.as_vec2() + 0.5) / SIDE as f32).extend(0.0));
                filtered(Arc::new(ramp), self.mapping(entity), Wrap::Repeat)
            }
            "fbm" => self.noise(entity, NoiseKind::Fbm),
            "wrinkled" => self.noise(entity, NoiseKind::Wrinkled),
            "windy" => self.noise(entity, NoiseKind::Windy),
            "marble" => {
                let (scale, variation) = (entity.float("scale", 1.0), entity.float("variation", 0.2));
                let marble = NoiseKind::Marble { scale, variation };
                self.noise(entity, version.pick(NoiseKind::PbrtV3Marble { scale, variation }, marble))
            }
            // Both versions of pbrt put `inside` around the dots, and `outside` in them.
            "dots" => {
                operand("inside", 1.0)?.mixed(operand("outside", 0.0)?, TextureNode::Dots(self.mapping(entity)).into())
            }
            "directionmix" => {
                let direction = entity.transform.transform_vector3(entity.triple("dir", Vec3::Y)).try_normalize();
                let direction = direction.ok_or_else(|| entity.error("\"dir\" has no length"))?;
                operand("tex2", 1.0)?.mixed(operand("tex1", 0.0)?, TextureNode::Facing(direction).into())
            }
            kind => {
                let stand_in = operand("tex1", 0.0)?.mixed(operand("tex2", 1.0)?, 0.5.into());
                self.unsupported(entity, format!("the texture \"{kind}\" (drawn with no pattern)"));
                stand_in
            }
        };
        entity.checked_color(texture.constant().unwrap_or_default()).map(|_| texture)
    }

    fn image_texture(&mut self, entity: &Entity, holds: Holds) -> Result<Texture, Error> {
        if entity.string("filename").is_none_or(str::is_empty) {
            self.report.tolerate(entity.error("\"imagemap\" needs a \"string filename\""), "drawn grey")?;
        }
        let image = self.image(entity, "drawn grey")?.unwrap_or_else(|| grey_stand_in(entity, self.version));
        let wrap = match entity.string("wrap") {
            Some("black") => Wrap::Black,
            Some("clamp" | "octahedralsphere") => Wrap::Clamp,
            _ => Wrap::Repeat,
        };
        let filter = self.version.pick(None, entity.string("filter"));
        let channel = match (holds, filter) {
            (Holds::Spectrum, _) => Channel::Rgb,
            // These filters of pbrt-v4 read the first channel, and the others read the mean.
            (Holds::Float, Some("point" | "ewa" | "EWA")) => Channel::Red,
            (Holds::Float, _) => Channel::Average,
        };
        let mut mapping = self.mapping(entity);
        mapping.transform = FLIP_T * mapping.transform;
        let lookup = ImageTexture { image, channel, mapping, wrap: [wrap; 2], nearest: filter == Some("point") };
        let texture = Texture::from(TextureNode::Image(lookup)).times(entity.float("scale", 1.0));
        let inverted = self.version == Version::V4 && entity.bool("invert", false);
        Ok(if inverted { Texture::from(1.0).mixed(0.0.into(), texture) } else { texture })
    }

    fn noise(&mut self, entity: &Entity, kind: NoiseKind) -> Texture {
        let octaves = entity.integer("octaves", 8).max(0).cast_unsigned();
        let (roughness, world_to_texture) = (entity.float("roughness", 0.5), self.solid_space(entity));
        TextureNode::Noise { kind, octaves, roughness, world_to_texture }.into()
    }

    /// From world space to a solid texture's. pbrt-v3 applies the transform the wrong way round.
    fn solid_space(&mut self, entity: &Entity) -> Affine3A {
        self.texture_space(entity, self.version.pick(entity.transform, entity.transform.inverse()))
    }

    /// `world_to_texture`, if it can be used.
    fn texture_space(&mut self, entity: &Entity, world_to_texture: Affine3A) -> Affine3A {
        if entity.is_projective() {
            self.unsupported(entity, "a projective transform of a texture (its affine part)");
        }
        if world_to_texture.is_finite() {
            return world_to_texture;
        }
        self.report.warn(entity.error("the texture's transform cannot be inverted"), "ignored");
        Affine3A::IDENTITY
    }

    fn mapping(&mut self, entity: &Entity) -> Mapping {
        let version = self.version;
        let mut world_to_texture = || self.texture_space(entity, entity.transform.inverse());
        let shift = Affine2::from_translation(vec2(entity.float("udelta", 0.0), entity.float("vdelta", 0.0)));
        let (source, transform) = match entity.string("mapping").unwrap_or("uv") {
            "uv" => {
                let scale = vec2(entity.float("uscale", 1.0), entity.float("vscale", 1.0));
                (Coordinates::Uv, shift * Affine2::from_scale(scale))
            }
            "planar" => {
                let axes = Mat3::from_cols(entity.triple("v1", Vec3::X), entity.triple("v2", Vec3::Y), Vec3::ZERO);
                let space = if version == Version::V3 { Affine3A::IDENTITY } else { world_to_texture() };
                (Coordinates::Planar(Affine3A::from_mat3(axes.transpose()) * space), shift)
            }
            "spherical" => (Coordinates::Spherical(world_to_texture()), Affine2::IDENTITY),
            "cylindrical" if version == Version::V3 => {
                (Coordinates::NormalizedCylindrical(world_to_texture()), Affine2::IDENTITY)
            }
            "cylindrical" => (Coordinates::Cylindrical(world_to_texture()), Affine2::IDENTITY),
            other => {
                let hint = nearest(other, ["uv", "planar", "spherical", "cylindrical"]);
                let fault = entity.error(format!("no texture mapping is named \"{other}\"{hint}"));
                self.report.warn(fault, "the surface's own coordinates are used");
                (Coordinates::Uv, Affine2::IDENTITY)
            }
        };
        Mapping { source, transform }
    }
}
