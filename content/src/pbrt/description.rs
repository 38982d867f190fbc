//! What a scene holds once its graphics state has been run, before any other file is read.

use std::sync::Arc;

use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::entity::Entity;
use super::names::Names;
use super::syntax::{Directive, Keyword};

/// Everything in a scene, with its names not yet resolved.
#[derive(Default)]
pub struct Description<'a> {
    /// The camera, film, filter, sampler and integrator.
    pub options: FxHashMap<Keyword, Entity<'a>>,
    /// The `WorldBegin` directive.
    pub world: Option<&'a Directive>,
    /// When transforms start and end their motion.
    pub transform_times: Option<[f32; 2]>,
    /// The option `displacementedgescale`.
    pub edge_scale: Option<f32>,
    pub camera_media: Option<Reference<'a>>,
    /// Textures, materials, media and area lights, which other things refer to by index.
    pub definitions: Vec<Entity<'a>>,
    pub names: Names<'a>,
    pub lights: Vec<Entity<'a>>,
    pub shapes: Vec<DeclaredShape<'a>>,
    /// The number of `ObjectBegin` blocks.
    pub prototypes: usize,
    pub instances: Vec<(Reference<'a>, Affine3A, Option<Arc<Affine3A>>)>,
}

/// A directive that names other things, and its order.
#[derive(Clone, Copy)]
pub struct Reference<'a>(pub &'a Directive, pub usize);

pub struct DeclaredShape<'a> {
    pub entity: Entity<'a>,
    pub appearance: Appearance<'a>,
    /// The `ObjectBegin` block that it stands in.
    pub prototype: Option<usize>,
}

/// What a shape takes from the graphics state.
#[derive(Clone, Copy, Default)]
pub struct Appearance<'a> {
    pub material: MaterialChoice<'a>,
    pub area_light: Option<usize>,
    pub media: Option<Reference<'a>>,
    pub reversed: bool,
}

#[derive(Clone, Copy, Default)]
pub enum MaterialChoice<'a> {
    #[default]
    Default,
    Definition(usize),
    Named(Reference<'a>),
}
