//! Gives entities the materials, lights and cameras that their animation's drivers make.

use std::sync::Arc;

use hecs::{Component, Entity};
use lucerna_content::{Camera, Driven, Light, ObjectLook};

use super::{Material, World};

impl World {
    /// An entity that has no such part, perhaps because it is hidden, does not get one.
    pub(super) fn apply_driven(&mut self, entity: Entity, driven: Driven) {
        match driven {
            Driven::Light(light) => {
                if let Ok(own) = self.get_mut::<Light>(entity) {
                    *own = light;
                }
            }
            Driven::Camera(Camera { projection, near, far, .. }) => {
                if let Ok(own) = self.get_mut::<Camera>(entity) {
                    (own.projection, own.near, own.far) = (projection, near, far);
                }
            }
            Driven::Look(ObjectLook { material, emission, cutout, media, .. }) => {
                if self.get::<Material>(entity).is_ok_and(|own| !Arc::ptr_eq(&own.0, &material)) {
                    self.set_or_remove(entity, Some(Material(material)));
                    self.set_or_remove(entity, emission);
                    self.set_or_remove(entity, cutout);
                    self.set_or_remove(entity, media);
                }
            }
        }
    }

    /// Does nothing to an entity that is gone.
    fn set_or_remove<T: Component>(&mut self, entity: Entity, component: Option<T>) {
        match component {
            Some(component) => _ = self.insert_one(entity, component),
            None => _ = self.remove_one::<T>(entity),
        }
    }
}
