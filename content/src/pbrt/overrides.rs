//! Finds a shape's material. In pbrt-v3 a shape may set the material's parameters for itself.

use std::sync::Arc;

use super::Version;
use super::builder::Builder;
use super::description::{DeclaredShape, MaterialChoice};
use super::entity::Entity;
use super::names::Namespace;
use super::syntax::Keyword;
use super::vocabulary::parameters_of;
use crate::{Error, Material};

impl<'a> Builder<'a> {
    pub fn shape_material(&mut self, shape: &DeclaredShape<'a>) -> Result<Arc<Material>, Error> {
        let index = match shape.appearance.material {
            MaterialChoice::Default => None,
            MaterialChoice::Definition(index) => Some(index),
            MaterialChoice::Named(user) => self.resolve(Namespace::Material, &user.0.names[0], user, "drawn grey")?,
        };
        let definition = index.map(|index| &self.description.definitions[index]);
        let kind = definition.map_or("matte", Entity::kind);
        if self.version == Version::V4 || !self.sets_material(&shape.entity, kind) {
            return index.map_or(Ok(self.default_material.clone()), |index| self.material(index));
        }
        self.folder.budget.charge_array::<Material>(1).map_err(|cause| shape.entity.error(cause))?;
        let (overrides, order) = (&shape.entity.directive.parameters[..], shape.entity.order);
        self.build_material(&Entity { overrides, order, ..definition.unwrap_or(&shape.entity).clone() }, kind)
    }

    /// Whether a pbrt-v3 shape sets any parameter of this type of material. It warns of those that belong to neither.
    fn sets_material(&mut self, shape: &Entity, kind: &str) -> bool {
        let takes = |keyword, kind, parameter| {
            let known = parameters_of(Version::V3, keyword, kind).unwrap_or_default();
            known.iter().any(|known| known.matches(parameter, &[], Version::V3))
        };
        let mut sets_any = false;
        for parameter in shape.directive.parameters.iter().filter(|it| !takes(Keyword::Shape, shape.kind(), it)) {
            if takes(Keyword::Material, kind, parameter) {
                sets_any = true;
            } else {
                let cause =
                    format!("neither the shape nor its material \"{kind}\" takes this {}", parameter.kind.word());
                self.report.warn(shape.error_in(parameter, cause), "ignored");
            }
        }
        sets_any
    }
}
