//! Hands out indices until the material system exists.

use std::sync::Arc;

use lucerna_content::{Material, Texture};
use lucerna_framegraph::{Bindings, Device, Graph};

pub struct Materials(u32);

impl Materials {
    pub fn new(_: &Device) -> Self {
        Self(0)
    }
    pub fn add(&mut self, _: &Arc<Material>) -> u32 {
        self.0 += 1;
        self.0
    }
    pub fn add_texture(&mut self, _: &Texture) -> u32 {
        self.0 += 1;
        self.0
    }
    pub fn remove(&mut self, _: u32) {}
    pub fn remove_texture(&mut self, _: u32) {}
    pub fn upload(&mut self, _: &mut Graph) -> Bindings {
        Bindings::new()
    }
}

pub fn instance_flags(_: &Material) -> u32 {
    0
}
