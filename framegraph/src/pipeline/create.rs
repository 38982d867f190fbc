//! Builds one pipeline from its recipe.

use std::ffi::CString;

use ash::vk;
use spirq::prelude::ExecutionModel;
use spirq::spirv::Capability;

use super::library::Library;
use super::{Kind, Pipeline, Recipe};
use crate::declare::raster::RasterState;
use crate::declare::shader_table::RayShaders;
use crate::error::suggestion;
use crate::shader::dxc::{self, Target};
use crate::shader::includes::{Unit, Watched};
use crate::shader::reflect::Interface;
use crate::shader::spirv::Module;
use crate::{Blend, Cull, DepthTest, Device, Error, Result, Topology};

/// A shader module, which is needed only while its pipeline is made.
struct ShaderModule<'a>(&'a Device, vk::ShaderModule);

impl Drop for ShaderModule<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.0.raw().destroy_shader_module(self.1, None) };
    }
}

struct Builder<'a> {
    library: &'a Library,
    recipe: &'a Recipe,
    pipeline: Pipeline,
    modules: Vec<ShaderModule<'a>>,
}

/// One entry point of a pipeline.
struct Stage {
    module: vk::ShaderModule,
    kind: vk::ShaderStageFlags,
    entry: CString,
}

impl Stage {
    fn info(&self) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default().module(self.module).stage(self.kind).name(&self.entry)
    }
}

fn invalid(recipe: &Recipe, message: String) -> Error {
    Error::Shader { file: recipe.file.to_string(), message }
}

/// Builds a pipeline, and notes in `watched` the files that could change the result.
pub(super) fn create(library: &Library, recipe: &Recipe, watched: &mut Watched) -> Result<Pipeline> {
    let device = &library.device;
    let invalid = |message| invalid(recipe, message);
    let unit = Unit::gather(&library.sources, &recipe.file, &recipe.variant, watched).map_err(invalid)?;
    let (bind_point, targets) = match &recipe.kind {
        Kind::Compute => (vk::PipelineBindPoint::COMPUTE, vec![("cs_6_6", &*recipe.entry)]),
        Kind::Raster(state) => {
            let pixel = state.pixel_entry.as_deref().map(|entry| ("ps_6_6", entry));
            (vk::PipelineBindPoint::GRAPHICS, [("vs_6_6", &*recipe.entry)].into_iter().chain(pixel).collect())
        }
        Kind::RayTracing(_) => (vk::PipelineBindPoint::RAY_TRACING_KHR, vec![("lib_6_6", "")]),
    };
    let debug = device.0.options.capture;
    let mut interface = Interface::default();
    let mut modules = Vec::new();
    for (profile, entry) in targets {
        let spirv = dxc::compile(&recipe.file, &unit, Target { profile, entry, debug }, &library.disk)?;
        interface.add(&spirv).map_err(invalid)?;
        modules.push(Module::parse(&spirv));
    }

    let (set_layout, layout, raw, group_handles) = Default::default();
    let (device, declared, text) = (device.clone(), unit.declared_resources(), unit.files[0].text.clone());
    let pipeline = Pipeline { device, raw, bind_point, layout, set_layout, interface, declared, text, group_handles };
    let mut builder = Builder { library, recipe, pipeline, modules: Vec::new() };
    for mut module in modules {
        module.assign_bindings(|name| builder.pipeline.interface.place(name));
        module.clear_image_formats();
        module.drop_unused_ray_queries();
        if debug {
            module.embed_sources(&unit);
        }
        builder.add_module(&module)?;
    }
    builder.create_layouts()?;
    match &recipe.kind {
        Kind::Compute => builder.compute()?,
        Kind::Raster(state) => builder.raster(state)?,
        Kind::RayTracing(shaders) => builder.ray_tracing(shaders)?,
    }
    library.device.name_object(builder.pipeline.raw, &recipe.file);
    Ok(builder.pipeline)
}

impl Builder<'_> {
    fn add_module(&mut self, module: &Module) -> Result<()> {
        let device = &self.library.device;
        let info = device.info();
        let optional = [
            (Capability::RayQueryKHR, info.ray_query, "ray queries"),
            (Capability::RayTracingKHR, info.ray_pipeline, "ray-tracing pipelines"),
            (Capability::FragmentBarycentricKHR, info.barycentrics, "SV_Barycentrics"),
            (Capability::Int64Atomics, info.atomics_64, "64-bit atomics"),
        ];
        if let Some((.., feature)) =
            optional.iter().find(|(capability, has, _)| !has && module.has_capability(*capability))
        {
            return Err(invalid(self.recipe, format!("it needs {feature}, which {} does not have", info.name)));
        }
        // SAFETY: DXC validated the code, and the edits keep it valid.
        let raw = unsafe {
            device.raw().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&module.words()), None)
        }?;
        device.name_object(raw, &self.recipe.file);
        self.modules.push(ShaderModule(device, raw));
        Ok(())
    }

    fn create_layouts(&mut self) -> Result<()> {
        let device = &self.library.device;
        let stages = match self.recipe.kind {
            Kind::Compute => vk::ShaderStageFlags::COMPUTE,
            Kind::Raster(_) => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
            Kind::RayTracing(_) => vk::ShaderStageFlags::ALL,
        };
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
        let slots = (0..).zip(&self.pipeline.interface.slots);
        let bindings: Vec<_> =
            slots.map(|(number, slot)| binding.binding(number).descriptor_type(slot.descriptor_type())).collect();
        // SAFETY: both descriptions are complete, and the pipeline destroys what is made.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.pipeline.set_layout = device.raw().create_descriptor_set_layout(&info, None)?;
            let sets = [self.pipeline.set_layout, device.0.bindless.layout];
            self.pipeline.layout = device
                .raw()
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?;
        }
        Ok(())
    }

    /// Finds an entry point in the module at `module`.
    fn stage(&self, module: usize, entry: &str, model: ExecutionModel) -> Result<Stage> {
        use vk::ShaderStageFlags as Flags;
        let (kind, attribute) = match model {
            ExecutionModel::Vertex => (Flags::VERTEX, "vertex"),
            ExecutionModel::Fragment => (Flags::FRAGMENT, "pixel"),
            ExecutionModel::RayGenerationKHR => (Flags::RAYGEN_KHR, "raygeneration"),
            ExecutionModel::MissKHR => (Flags::MISS_KHR, "miss"),
            ExecutionModel::ClosestHitKHR => (Flags::CLOSEST_HIT_KHR, "closesthit"),
            ExecutionModel::AnyHitKHR => (Flags::ANY_HIT_KHR, "anyhit"),
            ExecutionModel::IntersectionKHR => (Flags::INTERSECTION_KHR, "intersection"),
            _ => (Flags::COMPUTE, "compute"),
        };
        let candidates = self.pipeline.interface.entries.iter().filter(|known| known.1 == model).map(|known| &*known.0);
        match CString::new(entry) {
            Ok(name) if candidates.clone().any(|known| known == entry) => {
                Ok(Stage { module: self.modules[module].1, kind, entry: name })
            }
            _ => {
                let hint = suggestion(entry, candidates);
                Err(invalid(
                    self.recipe,
                    format!("it has no [shader(\"{attribute}\")] function called `{entry}`{hint}"),
                ))
            }
        }
    }

    fn keep(&mut self, created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> Result<()> {
        self.pipeline.raw =
            created.map_err(|(_, error)| invalid(self.recipe, format!("the driver refused it: {error:?}")))?[0];
        Ok(())
    }

    fn compute(&mut self) -> Result<()> {
        let stage = self.stage(0, &self.recipe.entry, ExecutionModel::GLCompute)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.info()).layout(self.pipeline.layout);
        // SAFETY: the layout was made from this module's reflection.
        self.keep(unsafe {
            self.library.device.raw().create_compute_pipelines(self.library.driver.raw(), &[info], None)
        })
    }

    fn raster(&mut self, state: &RasterState) -> Result<()> {
        check_targets(state, &self.pipeline.interface, &self.library.device)
            .map_err(|problem| invalid(self.recipe, problem))?;
        let mut stages = vec![self.stage(0, &self.recipe.entry, ExecutionModel::Vertex)?];
        if let Some(entry) = &state.pixel_entry {
            stages.push(self.stage(1, entry, ExecutionModel::Fragment)?);
        }
        let stages: Vec<_> = stages.iter().map(Stage::info).collect();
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
            self.library.device.raw().create_graphics_pipelines(self.library.driver.raw(), &[info], None)
        })
    }

    fn ray_tracing(&mut self, shaders: &RayShaders) -> Result<()> {
        let mut stages: Vec<Stage> = Vec::new();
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
        let stages: Vec<_> = stages.iter().map(Stage::info).collect();
        let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(&stages).groups(&groups);
        let info = info.max_pipeline_ray_recursion_depth(1).layout(self.pipeline.layout);
        let device = &self.library.device.0;
        // SAFETY: the layout was made from this module's reflection, and each group names stages of the right kinds.
        self.keep(unsafe {
            device.rays.create_ray_tracing_pipelines(Default::default(), self.library.driver.raw(), &[info], None)
        })?;
        let bytes = groups.len() * device.adapter.shader_groups.handle_size;
        // SAFETY: the pipeline has this many groups.
        self.pipeline.group_handles = unsafe {
            device.rays.get_ray_tracing_shader_group_handles(self.pipeline.raw, 0, groups.len() as u32, bytes)
        }?;
        Ok(())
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
