//! Builds a raster pipeline.

use ash::vk;
use spirq::prelude::ExecutionModel;

use super::create::{PipelineBuilder, ShaderStage, invalid};
use crate::declare::raster_state::RasterState;
use crate::shader::reflect::Interface;
use crate::{Blend, Cull, DepthTest, Device, Result, Topology};

impl PipelineBuilder<'_> {
    pub(super) fn raster(&mut self, state: &RasterState) -> Result<()> {
        check_targets(state, &self.pipeline.interface, &self.workshop.device)
            .map_err(|problem| invalid(self.recipe, problem))?;
        let mut stages = vec![self.stage(0, &self.recipe.entry, ExecutionModel::Vertex)?];
        if let Some(entry) = &state.pixel_entry {
            stages.push(self.stage(1, entry, ExecutionModel::Fragment)?);
        }
        let stages: Vec<_> = stages.iter_mut().map(ShaderStage::info).collect();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(match state.topology {
            Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
        });
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .front_face(if state.clockwise { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE })
            .cull_mode(match state.cull {
                Cull::None => vk::CullModeFlags::NONE,
                Cull::Back => vk::CullModeFlags::BACK,
                Cull::Front => vk::CullModeFlags::FRONT,
            });
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(state.depth.is_some())
            .depth_write_enable(state.depth_write)
            .depth_compare_op(match state.depth_test {
                DepthTest::GreaterOrEqual => vk::CompareOp::GREATER_OR_EQUAL,
                DepthTest::Greater => vk::CompareOp::GREATER,
                DepthTest::LessOrEqual => vk::CompareOp::LESS_OR_EQUAL,
                DepthTest::Equal => vk::CompareOp::EQUAL,
                DepthTest::Always => vk::CompareOp::ALWAYS,
            });
        let (formats, blends): (Vec<_>, Vec<_>) =
            state.colors.iter().map(|&(format, blend)| (format.vulkan(), blend_state(blend))).unzip();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(state.depth.map_or(vk::Format::UNDEFINED, |format| format.vulkan()));
        let no_inputs = vk::PipelineVertexInputStateCreateInfo::default();
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags)
            .stages(&stages)
            .vertex_input_state(&no_inputs)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.pipeline.layout)
            .push_next(&mut rendering);
        // SAFETY: the layout was made from these modules' reflection, and the targets were checked against them.
        self.keep(unsafe {
            self.workshop.device.raw().create_graphics_pipelines(self.workshop.driver.raw(), &[info], None)
        })
    }
}

/// Checks that the pixel shader's outputs are the pass's colour attachments.
fn check_targets(state: &RasterState, interface: &Interface, device: &Device) -> Result<(), String> {
    let depth = state.depth.map(|format| (format, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT));
    let colors = state.colors.iter().map(|color| (color.0, vk::ImageUsageFlags::COLOR_ATTACHMENT));
    if let Some((format, usage)) =
        colors.chain(depth).find(|&(format, usage)| !device.format_usage(format).contains(usage))
    {
        return Err(format!("a {format:?} image cannot be a {usage:?}"));
    }
    if let Some((index, _)) = interface.targets.iter().find(|(index, _)| *index as usize >= state.colors.len()) {
        return Err(format!("it writes SV_Target{index}, but the pass has {} colour attachments", state.colors.len()));
    }
    for (index, &(format, blend)) in (0..).zip(&state.colors) {
        if !interface.targets.contains(&(index, Some(format.scalar()))) {
            return Err(format!(
                "the pass's {format:?} attachment needs an SV_Target{index} of {} type",
                format.scalar().hlsl(1)
            ));
        }
        if blend != Blend::Replace
            && !device.format_features(format).contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND)
        {
            return Err(format!("the pass's {format:?} attachment cannot be blended"));
        }
    }
    Ok(())
}

fn blend_state(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    use vk::BlendFactor as Factor;
    let (source, source_alpha, target) = match blend {
        Blend::Replace => (Factor::ONE, Factor::ONE, Factor::ZERO),
        Blend::Alpha => (Factor::SRC_ALPHA, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Premultiplied => (Factor::ONE, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Add => (Factor::ONE, Factor::ONE, Factor::ONE),
        Blend::Multiply => (Factor::DST_COLOR, Factor::DST_ALPHA, Factor::ZERO),
    };
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(blend != Blend::Replace)
        .src_color_blend_factor(source)
        .src_alpha_blend_factor(source_alpha)
        .dst_color_blend_factor(target)
        .dst_alpha_blend_factor(target)
        .color_write_mask(vk::ColorComponentFlags::RGBA)
}
