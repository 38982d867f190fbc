//! Materials, lights and cameras whose parameters are animated.

use std::sync::Mutex;

use super::{Camera, Light, ObjectLook};

/// What a [`Driver`] makes.
#[derive(Clone, Debug)]
pub enum Driven {
    /// A node's material, and what comes with that.
    Look(ObjectLook),
    /// Its light.
    Light(Light),
    /// Its camera.
    Camera(Camera),
}

/// Some parameters, each by its number, with their components. The others are at rest.
pub type DrivenValues = Vec<(u32, Vec<f32>)>;

type Build = dyn Fn(&DrivenValues) -> Option<Driven> + Send + Sync;

/// Makes a material, a light or a camera anew from the parameters that tracks set.
pub struct Driver {
    build: Box<Build>,
    /// Nodes that ask for the same values share one material.
    last: Mutex<Option<(DrivenValues, Option<Driven>)>>,
}

impl Driver {
    /// `build` gives `None` for values that make no sense.
    pub fn new(build: impl Fn(&DrivenValues) -> Option<Driven> + Send + Sync + 'static) -> Self {
        Self { build: Box::new(build), last: Mutex::default() }
    }

    /// What these values give.
    pub fn drive(&self, values: DrivenValues) -> Option<Driven> {
        let mut last = self.last.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        last.take_if(|(known, _)| *known != values);
        let (_, driven) = last.get_or_insert_with(|| (values.clone(), (self.build)(&values)));
        driven.clone()
    }
}

impl std::fmt::Debug for Driver {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Driver")
    }
}
