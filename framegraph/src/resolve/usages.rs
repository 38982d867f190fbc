//! Checks that each resource can be used as its passes use it.

use ash::vk;

use super::Resolver;
use crate::compile::{Access, Usage};
use crate::declare::Storage;
use crate::{DeviceBuffer, ImageDesc};

impl Resolver<'_> {
    /// Also gathers the usage flags that each image needs.
    pub(super) fn check_usages(&mut self, accesses: &[Access]) -> Result<(), String> {
        for access in accesses {
            let declared = &self.graph.resources[access.resource as usize];
            let (desc, allowed) = match &declared.storage {
                Storage::TransientImage(desc) => (*desc, vk::ImageUsageFlags::from_raw(u32::MAX)),
                Storage::Image(image) => (image.desc(), image.0.usage),
                Storage::Buffer(buffer) => {
                    check_buffer_usage(buffer, access)?;
                    continue;
                }
                Storage::TransientBuffer(_) | Storage::BottomLevels => continue,
            };
            let flag = self.check_image_usage(&declared.name, desc, allowed, access.usage)?;
            self.image_usages[access.resource as usize] |= flag;
        }
        Ok(())
    }

    fn check_image_usage(
        &self,
        name: &str,
        desc: ImageDesc,
        allowed: vk::ImageUsageFlags,
        usage: Usage,
    ) -> Result<vk::ImageUsageFlags, String> {
        use vk::ImageUsageFlags as Flags;
        let (flag, role) = match usage {
            Usage::Storage => (Flags::STORAGE, "an RWTexture"),
            Usage::Color => (Flags::COLOR_ATTACHMENT, "a colour attachment"),
            Usage::Depth | Usage::DepthRead => (Flags::DEPTH_STENCIL_ATTACHMENT, "a depth attachment"),
            Usage::TransferRead => (Flags::TRANSFER_SRC, "the source of a copy"),
            Usage::TransferWrite => (Flags::TRANSFER_DST, "the target of a copy"),
            _ => (Flags::SAMPLED, "a texture"),
        };
        let is_depth_storage = desc.format.is_depth() && flag == Flags::STORAGE;
        if !self.graph.device.format_usage(desc.format).contains(flag) || is_depth_storage {
            Err(format!("`{name}` is {:?}, which cannot be {role}", desc.format))
        } else if !allowed.contains(flag) {
            Err(format!("`{name}` was made without the usage {flag:?}, so it cannot be {role}"))
        } else {
            Ok(flag)
        }
    }
}

fn check_buffer_usage(buffer: &DeviceBuffer, access: &Access) -> Result<(), String> {
    use vk::BufferUsageFlags as Flags;
    let (name, is_structure) = (buffer.name(), buffer.0.structure.is_some());
    let needed = match access.usage {
        Usage::Traced | Usage::Build => return Ok(()),
        Usage::TransferRead => Flags::TRANSFER_SRC,
        _ if is_structure => {
            return Err(format!("`{name}` is an acceleration structure, which can only be built and traced"));
        }
        Usage::TransferWrite => Flags::TRANSFER_DST,
        Usage::Uniform if !buffer.size().is_multiple_of(16) && buffer.0.is_foreign() => {
            return Err(format!(
                "`{name}` cannot be a constant buffer, because its size is not a multiple of 16 bytes"
            ));
        }
        Usage::Uniform => Flags::UNIFORM_BUFFER,
        Usage::Indirect => Flags::INDIRECT_BUFFER,
        Usage::Index => Flags::INDEX_BUFFER,
        Usage::BuildInput => Flags::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR | Flags::SHADER_DEVICE_ADDRESS,
        _ => Flags::STORAGE_BUFFER,
    };
    if buffer.0.usage.contains(needed) {
        Ok(())
    } else {
        Err(format!("`{name}` was made without the usage {needed:?}"))
    }
}
