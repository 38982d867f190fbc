//! The images and buffers that a lone shader keeps from one frame to the next.
//!
//! The view holds them, and not the graph, so that two shaders may use one name.

use std::collections::HashMap;

use glam::UVec3;
use lucerna_framegraph::{
    BindingShape, Bindings, Buffer, DeviceBuffer, DeviceImage, Format, Image, ImageDesc, Scalar, ShaderResource,
};

use crate::Frame;

/// A shader's name, and how many of that name ran before it in the frame.
type ShaderKey = (String, usize);

/// What a view keeps for all of its shaders.
#[derive(Default)]
struct KeptByShader(HashMap<ShaderKey, KeptResources>);

#[derive(Default)]
pub(super) struct KeptResources {
    key: ShaderKey,
    /// The view's frame in which they were last used.
    frame: u32,
    images: HashMap<String, DeviceImage>,
    buffers: HashMap<String, DeviceBuffer>,
}

impl KeptResources {
    /// What the shader had in the view's last frame. If it did not run then, it starts again with nothing.
    pub fn take(frame: &mut Frame, shader: &str) -> Self {
        let now = frame.view.frame;
        let KeptByShader(all) = frame.view_state();
        let earlier_runs = all.values().filter(|kept| kept.key.0 == shader && kept.frame == now).count();
        let key = (shader.to_owned(), earlier_runs);
        let last = all.remove(&key).filter(|kept| kept.frame.wrapping_add(1) == now);
        Self { key, frame: now, ..last.unwrap_or_default() }
    }

    pub fn put_back(self, frame: &mut Frame) {
        frame.view_state::<KeptByShader>().0.insert(self.key.clone(), self);
    }

    /// Binds a writable resource that the shader declares, which has `size` texels or elements.
    pub fn own(&mut self, frame: &mut Frame, resource: &ShaderResource, size: UVec3) -> Result<Bindings, String> {
        let name = &resource.name;
        match resource.shape {
            BindingShape::Buffer { stride } => {
                let bytes = size.to_array().into_iter().map(u64::from).fold(stride, u64::saturating_mul);
                Ok(Bindings::new().read_write(name, &self.buffer(frame, name, bytes)?))
            }
            BindingShape::Image { is_volume, is_array, scalar, channels } => {
                let format = format_of(scalar, channels)
                    .ok_or_else(|| format!("no image holds the signed integers of `{name}`; use uint or float"))?;
                let flat = ImageDesc::new(format, size.truncate());
                if is_volume && size.z == 1 {
                    return Err(format!("`{name}` needs a depth above 1, as in `#pragma size {name} 32 32 32`"));
                }
                let desc = if is_volume { ImageDesc::volume(format, size) } else { flat };
                let desc = if is_array { flat.layers(size.z) } else { desc };
                Ok(Bindings::new().read_write(name, &self.image(frame, name, desc)?))
            }
        }
    }

    /// It is zero when new, or when `desc` changes.
    pub fn image(&mut self, frame: &mut Frame, name: &str, desc: ImageDesc) -> Result<Image, String> {
        if self.images.get(name).is_none_or(|image| image.desc() != desc) {
            let image = DeviceImage::new(frame.graph.device(), &format!("{}{name}", frame.prefix), desc);
            self.images.insert(name.into(), image.map_err(|error| error.to_string())?);
        }
        Ok(frame.graph.import_image(&self.images[name]))
    }

    fn buffer(&mut self, frame: &mut Frame, name: &str, bytes: u64) -> Result<Buffer, String> {
        if self.buffers.get(name).is_none_or(|buffer| buffer.size() != bytes) {
            let buffer = DeviceBuffer::new(frame.graph.device(), &format!("{}{name}", frame.prefix), bytes);
            self.buffers.insert(name.into(), buffer.map_err(|error| error.to_string())?);
        }
        Ok(frame.graph.import_buffer(&self.buffers[name]))
    }
}

fn format_of(scalar: Scalar, channels: u32) -> Option<Format> {
    Some(match (scalar, channels) {
        (Scalar::Float, 1) => Format::R32Float,
        (Scalar::Float, 2) => Format::Rg32Float,
        (Scalar::Float, _) => Format::Rgba32Float,
        (Scalar::Uint, 1) => Format::R32Uint,
        (Scalar::Uint, 2) => Format::Rg32Uint,
        (Scalar::Uint, _) => Format::Rgba32Uint,
        (Scalar::Int | Scalar::Uint64, _) => return None,
    })
}
