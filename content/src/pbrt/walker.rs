//! Runs pbrt's graphics state over the directives, to make a description of the scene.

use std::sync::Arc;

use glam::Mat3;
use rustc_hash::FxHashMap;

use super::Version;
use super::description::{DeclaredShape, Description, MaterialChoice, Reference};
use super::entity::Entity;
use super::includes::check_includes;
use super::names::Namespace;
use super::report::PbrtReport;
use super::sources::Sources;
use super::state::GraphicsState;
use super::syntax::{Directive, Keyword, Parameter};
use super::transforms::{CurrentTransform, Motion, SingleMatrix};
use crate::spectrum::ColorSpace;
use crate::{Error, limits};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Options,
    World,
    Ended,
}

struct Walker<'a, 'b> {
    sources: &'a Sources,
    version: Version,
    report: &'b mut PbrtReport,
    description: Description<'a>,
    stage: Stage,
    state: GraphicsState<'a>,
    systems: FxHashMap<&'a str, Motion>,
    order: usize,
}

pub fn describe<'a>(sources: &'a Sources, report: &mut PbrtReport) -> Result<Description<'a>, Error> {
    check_includes(sources)?;
    let mut walker = Walker {
        sources,
        version: report.version,
        report,
        description: Description::default(),
        stage: Stage::Options,
        state: GraphicsState::default(),
        systems: FxHashMap::default(),
        order: 0,
    };
    walker.walk(&sources.main)?;
    walker.finish()
}

impl<'a> Walker<'a, '_> {
    fn walk(&mut self, directives: &'a [Directive]) -> Result<(), Error> {
        for directive in directives {
            self.order += 1;
            if self.is_in_place(directive)? {
                self.check_motion(directive);
                self.step(directive)?;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Description<'a>, Error> {
        self.state.check_closed(self.report)?;
        let Some(world) = self.description.world else {
            return Err(Error::new(self.sources.path.display(), "the file ends before WorldBegin"));
        };
        if self.version == Version::V3 {
            self.description.camera_media = self.state.attributes.appearance.media;
            if self.stage == Stage::World {
                self.report.warn(world.location.error("this WorldBegin has no WorldEnd"), "the file may be cut short");
            }
        }
        Ok(self.description)
    }

    fn step(&mut self, directive: &'a Directive) -> Result<(), Error> {
        use Keyword::*;
        let here = Reference(directive, self.order);
        match directive.keyword {
            Identity | Translate | Scale | Rotate | LookAt | Transform | ConcatTransform | ActiveTransform
            | CoordinateSystem | CoordSysTransform => {
                self.state.transform.apply(directive, &mut self.systems, self.report)?;
            }
            AttributeBegin | TransformBegin => self.state.open(here, &mut self.description, self.report)?,
            ObjectBegin => {
                self.check_redefinition(Namespace::Object, directive);
                self.charge::<[Reference; 8]>(directive)?;
                self.state.open(here, &mut self.description, self.report)?;
            }
            AttributeEnd | TransformEnd | ObjectEnd => self.state.close(here, &mut self.description, self.report)?,
            Include => self.walk(&self.sources.included[&directive.names[0]])?,
            Import => {
                let before = (self.state.attributes.clone(), self.state.transform);
                self.walk(&self.sources.included[&directive.names[0]])?;
                (self.state.attributes, self.state.transform) = before;
            }
            WorldBegin => {
                (self.stage, self.state.transform) = (Stage::World, CurrentTransform::default());
                self.description.world = Some(directive);
                self.systems.insert("world", self.state.transform.motion);
            }
            WorldEnd => self.stage = Stage::Ended,
            Camera | Film | PixelFilter | Sampler | Integrator => self.set_option(directive),
            Texture | Material | MakeNamedMaterial | MakeNamedMedium | AreaLightSource => self.define(directive)?,
            ColorSpace => self.set_color_space(directive),
            Attribute => self.set_defaults(directive)?,
            NamedMaterial => self.choose_material(here),
            MediumInterface => self.state.attributes.appearance.media = Some(here),
            ReverseOrientation => self.state.attributes.appearance.reversed ^= true,
            LightSource => {
                self.charge::<(Entity, crate::Node)>(directive)?;
                self.description.lights.push(self.entity(directive));
            }
            Shape | ObjectInstance => self.place(here)?,
            Option if self.entity(directive).bool("forcediffuse", false) => {
                self.report.diagnostics.add(&directive.location, "the option \"forcediffuse\"");
            }
            Option if !self.entity(directive).floats("displacementedgescale").is_empty() => {
                self.description.edge_scale = Some(self.entity(directive).positive("displacementedgescale", 1.0)?);
            }
            TransformTimes => self.description.transform_times = directive.numbers[..].try_into().ok(),
            Option | Accelerator => {}
        }
        Ok(())
    }

    /// Whether a directive counts on this side of `WorldBegin` and `WorldEnd`.
    fn is_in_place(&mut self, directive: &Directive) -> Result<bool, Error> {
        use Keyword::*;
        let keyword = directive.keyword;
        let place = match (self.stage, keyword) {
            (Stage::Ended, WorldBegin) => {
                self.report.diagnostics.add(&directive.location, "a second world (left out)");
                return Ok(false);
            }
            (Stage::Ended, _) => "after WorldEnd",
            (Stage::World, Camera | Film | PixelFilter | Sampler | Integrator | WorldBegin) => "after WorldBegin",
            (Stage::Options, Shape | LightSource | ObjectInstance | WorldEnd) => "before WorldBegin",
            // pbrt-v4 stops at the rest too, but their meaning is clear.
            _ if self.version == Version::V4 => return Ok(true),
            (Stage::World, Accelerator | TransformTimes) => "after WorldBegin",
            (
                Stage::Options,
                AttributeBegin | AttributeEnd | TransformBegin | TransformEnd | ObjectBegin | ObjectEnd | Texture
                | Material | MakeNamedMaterial | NamedMaterial | AreaLightSource | ReverseOrientation,
            ) => "before WorldBegin",
            _ => return Ok(true),
        };
        self.report.tolerate(directive.location.error(format!("{keyword:?} cannot come {place}")), "ignored")?;
        Ok(false)
    }

    fn check_motion(&mut self, directive: &Directive) {
        let keyword = directive.keyword;
        let stands_still = matches!(keyword, Keyword::LightSource | Keyword::Texture | Keyword::MakeNamedMedium);
        if stands_still && self.state.transform.is_moving() {
            let fault = directive.location.error(format!("a {} cannot move", keyword.noun()));
            self.report.warn(fault, "it stays where it starts");
        }
    }

    /// Charges an entry of a list, which doubles as it grows.
    fn charge<T>(&self, directive: &Directive) -> Result<(), Error> {
        self.sources.folder.budget.charge_array::<T>(2).map_err(|cause| directive.location.error(cause))
    }

    fn entity(&self, directive: &'a Directive) -> Entity<'a> {
        let SingleMatrix { transform, last_row } = self.state.transform.motion[0].into();
        let inherited = self.state.attributes.inherited.clone();
        let end_transform = self.end_transform(self.state.transform.motion);
        Entity { directive, order: self.order, transform, last_row, end_transform, overrides: &[], inherited }
    }

    fn end_transform(&self, [_, end]: Motion) -> Option<Arc<glam::Affine3A>> {
        self.state.transform.is_moving().then(|| Arc::new(SingleMatrix::from(end).transform))
    }

    fn set_option(&mut self, directive: &'a Directive) {
        let mut entity = self.entity(directive);
        if directive.keyword == Keyword::Camera {
            let camera_to_world = self.state.transform.motion.map(|transform| transform.inverse());
            SingleMatrix { transform: entity.transform, last_row: entity.last_row } = camera_to_world[0].into();
            entity.end_transform = self.end_transform(camera_to_world);
            self.systems.insert("camera", camera_to_world);
            self.description.camera_media = self.state.attributes.appearance.media;
        }
        self.description.options.insert(directive.keyword, entity);
    }

    fn define(&mut self, directive: &'a Directive) -> Result<(), Error> {
        self.charge::<(Entity, crate::Material)>(directive)?;
        let (index, entity) = (self.description.definitions.len(), self.entity(directive));
        let appearance = &mut self.state.attributes.appearance;
        let namespace = match (directive.keyword, directive.names.get(1).map_or("", |holds| holds)) {
            (Keyword::Material, _) => {
                appearance.material = MaterialChoice::Definition(index);
                None
            }
            (Keyword::AreaLightSource, _) => {
                appearance.area_light = (!directive.names[0].is_empty()).then_some(index);
                None
            }
            (Keyword::MakeNamedMaterial, _) => Some(Namespace::Material),
            (Keyword::MakeNamedMedium, _) => Some(Namespace::Medium),
            _ if !matches!(entity.integer("dimension", 2), 2 | 3) => {
                return self.report.tolerate(entity.error("\"dimension\" must be 2 or 3"), "left out");
            }
            (_, "float") => Some(Namespace::FloatTexture),
            (_, "spectrum" | "color") => Some(Namespace::SpectrumTexture),
            (_, other) => {
                let fault = entity.error(format!("a texture holds \"float\" or \"spectrum\", not \"{other}\""));
                return self.report.tolerate(fault, "left out");
            }
        };
        self.description.definitions.push(entity);
        if let Some(namespace) = namespace {
            self.check_redefinition(namespace, directive);
            self.description.names.define(namespace, &directive.names[0], self.order, index);
        }
        Ok(())
    }

    /// pbrt-v3 lets a medium or an object be defined again without a word.
    fn check_redefinition(&mut self, namespace: Namespace, directive: &Directive) {
        let is_silent = self.version == Version::V3 && matches!(namespace, Namespace::Medium | Namespace::Object);
        let name = &directive.names[0];
        if !is_silent && self.description.names.find(namespace, name, self.order, self.version).is_some() {
            let fault = directive.location.error(format!("the {} \"{name}\" is defined again", namespace.noun()));
            self.report.warn(fault, "this one counts from here on");
        }
    }

    /// pbrt-v3 looks the name up at once, and pbrt-v4 when the whole scene has been read.
    fn choose_material(&mut self, user: Reference<'a>) {
        let (material, name) = (&mut self.state.attributes.appearance.material, &user.0.names[0]);
        if self.version == Version::V4 {
            *material = MaterialChoice::Named(user);
        } else if let Some(index) = self.description.names.find(Namespace::Material, name, user.1, self.version) {
            *material = MaterialChoice::Definition(index);
        } else {
            self.report.warn(user.0.location.error(Namespace::Material.undefined(name)), "the current material stays");
        }
    }

    fn set_color_space(&mut self, directive: &Directive) {
        let name = &directive.names[0];
        let to_srgb = match &*name.to_lowercase() {
            "srgb" => Some(Mat3::IDENTITY),
            other => ColorSpace::named(other).map(ColorSpace::adapted_to_srgb),
        };
        match to_srgb {
            Some(to_srgb) => Arc::make_mut(&mut self.state.attributes.inherited).to_srgb = to_srgb,
            None => {
                self.report.warn(directive.location.error(format!("no colour space is named \"{name}\"")), "ignored")
            }
        }
    }

    fn set_defaults(&mut self, directive: &'a Directive) -> Result<(), Error> {
        let target = &*directive.names[0];
        if !matches!(target, "shape" | "light" | "material" | "medium" | "texture") {
            return Err(directive.location.error(format!("\"{target}\" cannot have attributes")));
        }
        let attributes = &mut Arc::make_mut(&mut self.state.attributes.inherited).attributes;
        for parameter in &directive.parameters {
            attributes.retain(|old| old.0 != target || old.1.name != parameter.name);
            attributes.push((target, parameter));
        }
        let charged = self.sources.folder.budget.charge_array::<(&str, &Parameter)>(attributes.len());
        charged.map_err(|cause| directive.location.error(cause))
    }

    fn place(&mut self, here: Reference<'a>) -> Result<(), Error> {
        let (directive, prototype) = (here.0, self.state.prototype);
        if self.description.shapes.len() + self.description.instances.len() == limits::OBJECTS {
            let cause = format!("the scene has more than the limit of {} objects", limits::OBJECTS);
            return Err(directive.location.error(cause));
        }
        let entity = self.entity(directive);
        if directive.keyword == Keyword::Shape {
            self.charge::<DeclaredShape>(directive)?;
            self.description.shapes.push(DeclaredShape {
                entity,
                appearance: self.state.attributes.appearance,
                prototype,
            });
        } else if prototype.is_some() {
            self.report.tolerate(entity.error("an object cannot be instanced inside another"), "left out")?;
        } else {
            self.charge::<(Reference, glam::Affine3A)>(directive)?;
            if entity.is_projective() {
                self.report
                    .diagnostics
                    .add(&directive.location, "a projective transform of an instance (its affine part)");
            }
            self.description.instances.push((here, entity.transform, entity.end_transform));
        }
        Ok(())
    }
}
