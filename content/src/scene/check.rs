//! Checks that scene data keeps the promises that its documentation makes.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::*;
use crate::Error;

impl Scene {
    /// Checks that indices are in range and that numbers are finite. Every scene from a loader passes; one that is
    /// put together in code might not.
    pub fn check(&self) -> Result<(), Error> {
        let mut seen = FxHashSet::default();
        for (index, node) in self.nodes.iter().enumerate() {
            let fault = |cause| Error::new(format!("node {index}"), cause);
            require(node.parent.is_none_or(|parent| parent < index), "its parent comes after it").map_err(fault)?;
            require(node.transform.is_finite(), "its transform is not finite").map_err(fault)?;
            node.light.iter().try_for_each(check_light).map_err(fault)?;
            if let Some(object) = &node.object {
                if seen.insert(Arc::as_ptr(&object.geometry)) {
                    check_geometry(&object.geometry).map_err(fault)?;
                }
                check_object(object, self.nodes.len()).map_err(fault)?;
            }
        }
        for variant in &self.variants {
            let fault = |cause| Error::new(format!("variant {:?}", variant.name), cause);
            for VariantObject { node, geometry, look } in &variant.objects {
                let own = self.nodes.get(*node).and_then(|node| node.object.as_ref());
                let own = own.ok_or_else(|| fault("a node has no object".into()))?;
                if seen.insert(Arc::as_ptr(geometry)) {
                    check_geometry(geometry).map_err(fault)?;
                }
                check_object(&look.posed_as(geometry.clone(), own), self.nodes.len()).map_err(fault)?;
            }
        }
        for animation in &self.animations {
            let fault = |cause| Error::new(format!("animation {:?}", animation.name), cause);
            animation.tracks.iter().try_for_each(|track| self.check_track(track)).map_err(fault)?;
        }
        Ok(())
    }

    fn check_track(&self, track: &Track) -> Result<(), String> {
        let node = self.nodes.get(track.node).ok_or("a track's node is out of range")?;
        let width = match track.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights => node.object.as_ref().map_or(0, |object| object.morph_weights.len()),
            Property::Parameter { driver, .. } => {
                require((driver as usize) < self.drivers.len(), "a track's driver is out of range")?;
                let parts = if track.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
                (track.values.len() / (parts * track.times.len()).max(1)).max(1)
            }
        };
        require(track.times.is_sorted(), "the keys' times must ascend")?;
        track.check_counts(width)
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn check_color(color: Vec3) -> Result<(), String> {
    require(color.is_finite() && color.min_element() >= 0.0, "a light's colour is negative or not finite")
}

fn check_light(light: &Light) -> Result<(), String> {
    match *light {
        Light::Point { intensity: color, .. }
        | Light::Spot { intensity: color, .. }
        | Light::Image { intensity: color, .. }
        | Light::Custom { scale: color, .. }
        | Light::Directional { irradiance: color }
        | Light::Environment { radiance: color, .. } => check_color(color),
    }
}

fn check_geometry(geometry: &Geometry) -> Result<(), String> {
    match geometry {
        Geometry::Triangles(mesh) => {
            mesh.check()?;
            let lists = mesh.morph_targets.iter().flat_map(|it| [&it.positions, &it.normals, &it.tangents]);
            let fits = |&(vertex, offset): &(u32, Vec3)| (vertex as usize) < mesh.positions.len() && offset.is_finite();
            require(lists.flat_map(|list| list.0.iter()).all(fits), "a morph offset is out of range or not finite")
        }
        Geometry::Quadric(quadric) => require(quadric.area().is_finite(), "a quadric's area is not finite"),
        Geometry::Procedural { bounds, .. } => require(bounds.size().is_finite(), "a shape's bounds are not finite"),
    }
}

fn check_object(object: &Object, nodes: usize) -> Result<(), String> {
    object.emission.iter().try_for_each(|emission| check_color(emission.radiance))?;
    let mut constants = object.material.textures().into_iter().filter_map(Texture::constant);
    require(constants.all(Vec3::is_finite), "a material's number is not finite")?;
    let Geometry::Triangles(mesh) = &*object.geometry else { return Ok(()) };
    require(object.morph_weights.len() == mesh.morph_targets.len(), "each morph target needs one weight")?;
    let Some(skin) = &object.skin else { return Ok(()) };
    let joints = skin.joints.len();
    require(skin.inverse_binds.len() == joints, "each joint needs one inverse bind transform")?;
    let in_range = mesh.used_joints().last().is_none_or(|&joint| usize::from(joint) < joints);
    require(in_range && skin.joints.iter().all(|&node| node < nodes), "a joint is out of range")
}
