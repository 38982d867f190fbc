//! Builds a ray-tracing pipeline.

use ash::vk;
use spirq::prelude::ExecutionModel;

use super::create::{PipelineBuilder, ShaderStage};
use crate::Result;
use crate::declare::shader_table::RayShaders;

impl PipelineBuilder<'_> {
    pub(super) fn ray_tracing(&mut self, shaders: &RayShaders) -> Result<()> {
        let mut stages: Vec<ShaderStage> = Vec::new();
        let mut index_of = |entry: Option<&str>, model| -> Result<u32> {
            let Some(entry) = entry else { return Ok(vk::SHADER_UNUSED_KHR) };
            let stage = self.stage(0, entry, model)?;
            let index = stages.iter().position(|known| known.entry == stage.entry).unwrap_or(stages.len());
            stages.extend((index == stages.len()).then_some(stage));
            Ok(index as u32)
        };
        let unused = vk::RayTracingShaderGroupCreateInfoKHR::default()
            .general_shader(vk::SHADER_UNUSED_KHR)
            .closest_hit_shader(vk::SHADER_UNUSED_KHR)
            .any_hit_shader(vk::SHADER_UNUSED_KHR)
            .intersection_shader(vk::SHADER_UNUSED_KHR);
        let mut groups =
            vec![unused.general_shader(index_of(Some(&self.recipe.entry), ExecutionModel::RayGenerationKHR)?)];
        for miss in &shaders.misses {
            groups.push(unused.general_shader(index_of(Some(miss), ExecutionModel::MissKHR)?));
        }
        for group in &shaders.hit_groups {
            use vk::RayTracingShaderGroupTypeKHR as Type;
            groups.push(
                unused
                    .ty(if group.intersection.is_some() {
                        Type::PROCEDURAL_HIT_GROUP
                    } else {
                        Type::TRIANGLES_HIT_GROUP
                    })
                    .closest_hit_shader(index_of(group.closest_hit.as_deref(), ExecutionModel::ClosestHitKHR)?)
                    .any_hit_shader(index_of(group.any_hit.as_deref(), ExecutionModel::AnyHitKHR)?)
                    .intersection_shader(index_of(group.intersection.as_deref(), ExecutionModel::IntersectionKHR)?),
            );
        }
        let stages: Vec<_> = stages.iter_mut().map(ShaderStage::info).collect();
        let info = vk::RayTracingPipelineCreateInfoKHR::default().flags(self.flags).stages(&stages).groups(&groups);
        let info = info.max_pipeline_ray_recursion_depth(1).layout(self.pipeline.layout);
        let device = &self.workshop.device.0;
        // SAFETY: the layout was made from this module's reflection, and each group names stages of the right kinds.
        self.keep(unsafe {
            device.rays.create_ray_tracing_pipelines(Default::default(), self.workshop.driver.raw(), &[info], None)
        })?;
        let bytes = groups.len() * device.adapter.shader_groups.handle_size;
        // SAFETY: the pipeline has this many groups.
        self.pipeline.group_handles = unsafe {
            device.rays.get_ray_tracing_shader_group_handles(self.pipeline.raw, 0, groups.len() as u32, bytes)
        }?;
        Ok(())
    }
}
