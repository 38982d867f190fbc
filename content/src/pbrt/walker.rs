//! Runs pbrt's graphics state over the directives, to make a description of the scene.

use std::sync::Arc;

use glam::Mat3;
use rustc_hash::FxHashMap;

use super::Version;
use super::description::{Appearance, Description, MaterialChoice, Reference, Shape};
use super::entity::{Entity, Inherited};
use super::names::Namespace;
use super::sources::Sources;
use super::syntax::{Directive, Keyword};
use super::transforms::{CurrentTransform, Motion};
use crate::gaps::Gaps;
use crate::spectrum::ColorSpace;
use crate::{Error, limits};

#[derive(Clone)]
struct State<'a> {
    transform: CurrentTransform,
    appearance: Appearance<'a>,
    inherited: Arc<Inherited<'a>>,
    prototype: Option<usize>,
}

#[derive(PartialEq)]
enum Stage {
    Options,
    World,
    Ended,
}

struct Walker<'a, 'b> {
    sources: &'a Sources,
    version: Version,
    gaps: &'b mut Gaps,
    description: Description<'a>,
    stage: Stage,
    state: State<'a>,
    /// The directives that opened the blocks around this point, and the state before each.
    blocks: Vec<(Reference<'a>, State<'a>)>,
    systems: FxHashMap<&'a str, Motion>,
    open_files: Vec<&'a str>,
    includes: usize,
    order: usize,
}

pub fn describe<'a>(sources: &'a Sources, version: Version, gaps: &mut Gaps) -> Result<Description<'a>, Error> {
    let inherited = Arc::new(Inherited { attributes: Vec::new(), to_srgb: Mat3::IDENTITY });
    let mut walker = Walker {
        sources,
        version,
        gaps,
        description: Description::default(),
        stage: Stage::Options,
        state: State { transform: Default::default(), appearance: Default::default(), inherited, prototype: None },
        blocks: Vec::new(),
        systems: FxHashMap::default(),
        open_files: Vec::new(),
        includes: 0,
        order: 0,
    };
    walker.walk(&sources.main)?;
    if let Some((Reference(open, _), _)) = walker.blocks.last() {
        return Err(open.location.error(format!("this {:?} is never closed", open.keyword)));
    }
    if walker.stage == Stage::Options {
        return Err(Error::new(sources.path.display(), "the file ends before WorldBegin"));
    }
    if version == Version::V3 {
        walker.description.camera_media = walker.state.appearance.media;
    }
    Ok(walker.description)
}

impl<'a> Walker<'a, '_> {
    fn walk(&mut self, directives: &'a [Directive]) -> Result<(), Error> {
        for directive in directives {
            self.order += 1;
            match directive.keyword {
                Keyword::Include | Keyword::Import => self.include(directive)?,
                _ => self.step(directive).map_err(|cause| directive.location.error(cause))?,
            }
        }
        Ok(())
    }

    fn include(&mut self, directive: &'a Directive) -> Result<(), Error> {
        let name = &*directive.names[0];
        self.includes += 1;
        if self.open_files.contains(&name) {
            let chain = self.open_files.join(" -> ");
            return Err(directive
                .location
                .error(format!("the files include each other in a cycle: {chain} -> {name}")));
        }
        if self.open_files.len() == limits::NESTING || self.includes > limits::INCLUDES {
            let limits = format!("{} deep and {} in all", limits::NESTING, limits::INCLUDES);
            return Err(directive.location.error(format!("too many files are included: the limits are {limits}")));
        }
        let before = self.state.clone();
        self.open_files.push(name);
        self.walk(&self.sources.included[name])?;
        self.open_files.pop();
        if directive.keyword == Keyword::Import {
            self.state = before;
        }
        Ok(())
    }

    fn step(&mut self, directive: &'a Directive) -> Result<(), String> {
        use Keyword::*;
        let keyword = directive.keyword;
        let here = Reference(directive, self.order);
        self.check_place(directive)?;
        match keyword {
            Identity | Translate | Scale | Rotate | LookAt | Transform | ConcatTransform | ActiveTransform
            | CoordinateSystem | CoordSysTransform => self.state.transform.apply(directive, &mut self.systems)?,
            AttributeBegin | TransformBegin | ObjectBegin => self.open_block(here)?,
            AttributeEnd => self.close_block(keyword, AttributeBegin)?,
            TransformEnd => self.close_block(keyword, TransformBegin)?,
            ObjectEnd => self.close_block(keyword, ObjectBegin)?,
            WorldBegin => {
                (self.stage, self.state.transform) = (Stage::World, CurrentTransform::default());
                self.systems.insert("world", self.state.transform.motion);
            }
            WorldEnd => self.stage = Stage::Ended,
            Camera | Film | PixelFilter | Sampler | Integrator => self.set_option(directive),
            Texture | Material | MakeNamedMaterial | MakeNamedMedium | AreaLightSource => self.define(directive)?,
            ColorSpace | Attribute => self.inherit(directive)?,
            NamedMaterial => self.state.appearance.material = MaterialChoice::Named(here),
            MediumInterface => self.state.appearance.media = Some(here),
            ReverseOrientation => self.state.appearance.reversed ^= true,
            LightSource => self.description.lights.push(self.entity(directive)),
            Shape | ObjectInstance => self.place(here)?,
            Option if self.entity(directive).bool("forcediffuse", false) => {
                self.gaps.add(&directive.location, "the option \"forcediffuse\"");
            }
            Option | Accelerator | TransformTimes | Include | Import => {}
        }
        Ok(())
    }

    fn check_place(&mut self, directive: &Directive) -> Result<(), String> {
        use Keyword::*;
        let keyword = directive.keyword;
        if matches!(keyword, Camera | Shape | ObjectInstance) && self.state.transform.is_moving() {
            self.gaps.add(&directive.location, "motion blur (drawn where it starts)");
        }
        match (&self.stage, keyword) {
            (Stage::Ended, _) => Err(format!("{keyword:?} comes after WorldEnd")),
            (Stage::World, Camera | Film | PixelFilter | Sampler | Integrator | WorldBegin) => {
                Err(format!("{keyword:?} cannot come after WorldBegin"))
            }
            (Stage::Options, Shape | LightSource | ObjectInstance | WorldEnd) => {
                Err(format!("{keyword:?} cannot come before WorldBegin"))
            }
            _ => Ok(()),
        }
    }

    fn entity(&self, directive: &'a Directive) -> Entity<'a> {
        let (transform, inherited) = (self.state.transform.at_start(), self.state.inherited.clone());
        Entity { directive, order: self.order, transform, overrides: &[], inherited }
    }

    fn open_block(&mut self, opener: Reference<'a>) -> Result<(), String> {
        if self.blocks.len() == limits::BLOCK_NESTING {
            return Err(format!("blocks are nested deeper than the limit of {}", limits::BLOCK_NESTING));
        }
        self.blocks.push((opener, self.state.clone()));
        if opener.0.keyword == Keyword::ObjectBegin {
            if self.state.prototype.replace(self.description.prototypes).is_some() {
                return Err("an object cannot be defined inside another".into());
            }
            self.description.names.define(
                Namespace::Object,
                &opener.0.names[0],
                self.order,
                self.description.prototypes,
            );
            self.description.prototypes += 1;
        }
        Ok(())
    }

    fn close_block(&mut self, closer: Keyword, opener: Keyword) -> Result<(), String> {
        let (Reference(open, start), before) = self.blocks.pop().ok_or(format!("{closer:?} has no {opener:?}"))?;
        // pbrt-v4 reads a transform block as an attribute block.
        let alike = self.version == Version::V4 && ![opener, open.keyword].contains(&Keyword::ObjectBegin);
        if open.keyword != opener && !alike {
            return Err(format!("{closer:?} does not match the {:?} at {}", open.keyword, open.location));
        }
        if opener == Keyword::TransformBegin && !alike {
            self.state.transform = before.transform;
        } else {
            self.state = before;
            self.description.names.close_block(start, self.order);
        }
        Ok(())
    }

    fn set_option(&mut self, directive: &'a Directive) {
        let mut entity = self.entity(directive);
        if directive.keyword == Keyword::Camera {
            let camera_to_world = self.state.transform.motion.map(|transform| transform.inverse());
            entity.transform = camera_to_world[0].as_affine3a();
            self.systems.insert("camera", camera_to_world);
            self.description.camera_media = self.state.appearance.media;
        }
        self.description.options.insert(directive.keyword, entity);
    }

    fn define(&mut self, directive: &'a Directive) -> Result<(), String> {
        let index = self.description.definitions.len();
        self.description.definitions.push(self.entity(directive));
        let namespace = match directive.keyword {
            Keyword::Material => {
                self.state.appearance.material = MaterialChoice::Definition(index);
                return Ok(());
            }
            Keyword::AreaLightSource => {
                self.state.appearance.area_light = (!directive.names[0].is_empty()).then_some(index);
                return Ok(());
            }
            Keyword::MakeNamedMaterial => Namespace::Material,
            Keyword::MakeNamedMedium => Namespace::Medium,
            _ => match &*directive.names[1] {
                "float" => Namespace::FloatTexture,
                "spectrum" | "color" => Namespace::SpectrumTexture,
                other => return Err(format!("a texture holds \"float\" or \"spectrum\", not \"{other}\"")),
            },
        };
        self.description.names.define(namespace, &directive.names[0], self.order, index);
        Ok(())
    }

    fn inherit(&mut self, directive: &'a Directive) -> Result<(), String> {
        let inherited = Arc::make_mut(&mut self.state.inherited);
        match (directive.keyword, &*directive.names[0]) {
            (Keyword::Attribute, target @ ("shape" | "light" | "material" | "medium" | "texture")) => {
                for parameter in &directive.parameters {
                    inherited.attributes.retain(|old| old.0 != target || old.1.name != parameter.name);
                    inherited.attributes.push((target, parameter));
                }
            }
            (Keyword::Attribute, target) => return Err(format!("\"{target}\" cannot have attributes")),
            (_, name) if name.eq_ignore_ascii_case("srgb") => inherited.to_srgb = Mat3::IDENTITY,
            (_, name) => {
                let space = ColorSpace::named(&name.to_lowercase());
                inherited.to_srgb = space.ok_or(format!("no colour space is named \"{name}\""))?.adapted_to_srgb();
            }
        }
        Ok(())
    }

    fn place(&mut self, here: Reference<'a>) -> Result<(), String> {
        let State { appearance, prototype, transform, .. } = self.state;
        if self.description.shapes.len() + self.description.instances.len() == limits::OBJECTS {
            return Err(format!("the scene has more than the limit of {} objects", limits::OBJECTS));
        }
        match here.0.keyword {
            Keyword::Shape => {
                self.description.shapes.push(Shape { entity: self.entity(here.0), appearance, prototype })
            }
            _ if prototype.is_some() => return Err("an object cannot be instanced inside another".into()),
            _ => self.description.instances.push((here, transform.at_start())),
        }
        Ok(())
    }
}
