//! Checks what a pass uses outside its shader's bindings: attachments, arguments and copies.

use super::{Resolver, first_mip};
use crate::compile::{Access, Usage};
use crate::declare::Storage;
use crate::declare::pass::{Launch, Pass, Raster, Stages, Use, Work};
use crate::declare::shader_table::ShaderTable;

impl Resolver<'_> {
    pub(super) fn fixed_accesses(&self, pass: &Pass) -> Result<Vec<Access>, String> {
        let mut accesses = Vec::with_capacity(pass.uses.len());
        for Use { handle, usage, effect } in &pass.uses {
            self.check_handle(handle)?;
            let is_attachment = matches!(usage, Usage::Color | Usage::Depth | Usage::DepthRead);
            let range = if is_attachment { first_mip(handle.range) } else { handle.range };
            accesses.push(Access { resource: handle.resource, range, usage: *usage, effect: *effect });
        }
        if let Work::Shader(work) = &pass.work {
            match (&work.stages, &work.launch) {
                (_, None) => return Err("it is never dispatched or drawn".to_owned()),
                (Stages::Raster(raster), Some(launch)) => self.check_raster(raster, launch)?,
                (Stages::RayTracing(table), Some(launch)) => {
                    self.check_table(table)?;
                    self.check_ray_arguments(launch)?;
                }
                (Stages::Compute, _) => {}
            }
        }
        Ok(accesses)
    }

    fn check_raster(&self, raster: &Raster, launch: &Launch) -> Result<(), String> {
        let mut first = None;
        for handle in raster.attachments() {
            let (name, desc) = (self.graph.name_of(handle), self.graph.image_desc(handle));
            if handle.range.layer_count > 1 || desc.depth > 1 {
                return Err(format!("its attachment `{name}` must be a single two-dimensional layer; use `layer(i)`"));
            }
            let size = desc.mip_size(handle.range.first_mip).truncate();
            let (first_name, first_size) = *first.get_or_insert((name, size));
            if size != first_size {
                return Err(format!(
                    "its attachments differ in size: `{first_name}` is {first_size}, and `{name}` is {size}"
                ));
            }
        }
        if first.is_none() {
            return Err("it has no colour or depth attachment".to_owned());
        }
        if let (Some(indices), Launch::Draws(draws)) = (raster.indices, launch) {
            let declared = &self.graph.resources[indices as usize];
            let count = declared.buffer_size().unwrap_or(0) / 4;
            if let Some(draw) = draws.iter().find(|draw| u64::from(draw.elements.end) > count) {
                return Err(format!("it draws indices {:?}, but `{}` has {count}", draw.elements, declared.name));
            }
        }
        Ok(())
    }

    /// Ray tracing finds its arguments by their address.
    fn check_ray_arguments(&self, launch: &Launch) -> Result<(), String> {
        if let Launch::Indirect((resource, _)) = launch
            && let Storage::Buffer(buffer) = &self.graph.resources[*resource as usize].storage
            && buffer.address() == 0
        {
            return Err(format!("`{}` was made without the usage SHADER_DEVICE_ADDRESS", buffer.name()));
        }
        Ok(())
    }

    fn check_table(&self, table: &ShaderTable) -> Result<(), String> {
        let Some(records) = &table.records else { return Ok(()) };
        let limits = self.graph.device.0.adapter.shader_groups;
        let group_count = table.shaders.hit_groups.len();
        if let Some(group) = records.0.highest_group.filter(|&group| group as usize >= group_count) {
            return Err(format!("a hit record names hit group {group}, but its table has {group_count}"));
        }
        if self.graph.device.info().ray_pipeline && limits.handle_size + records.0.data_size > limits.max_stride {
            let most = limits.max_stride - limits.handle_size;
            return Err(format!(
                "its hit records hold {} bytes each, and this device allows {most}",
                records.0.data_size
            ));
        }
        Ok(())
    }
}
