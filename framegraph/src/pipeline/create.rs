//! Builds one pipeline from its recipe.

use std::ffi::CString;
use std::sync::Once;

use ash::vk;
use rspirv::spirv::Capability;
use spirq::prelude::ExecutionModel;

use super::initializers::initialized;
use super::workshop::Workshop;
use super::{Recipe, RecipeKind, ShaderPipeline};
use crate::error::suggestion;
use crate::shader::dxc::{self, CompileTarget};
use crate::shader::includes::Unit;
use crate::shader::printf::PrintSites;
use crate::shader::reflect::{Interface, SlotKind};
use crate::shader::spirv;
use crate::shader::watched::Watched;
use crate::{Device, Error, Result};

/// A shader module, which is needed only while its pipeline is made.
struct ShaderModule<'a>(&'a Device, vk::ShaderModule);

impl Drop for ShaderModule<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.0.raw().destroy_shader_module(self.1, None) };
    }
}

pub(super) struct PipelineBuilder<'a> {
    pub workshop: &'a Workshop,
    pub recipe: &'a Recipe,
    pub pipeline: ShaderPipeline,
    pub flags: vk::PipelineCreateFlags,
    is_checked: bool,
    modules: Vec<ShaderModule<'a>>,
}

/// One entry point of a pipeline.
pub(super) struct ShaderStage {
    module: vk::ShaderModule,
    kind: vk::ShaderStageFlags,
    pub entry: CString,
    bounds_checks: Option<vk::PipelineRobustnessCreateInfoEXT<'static>>,
}

impl ShaderStage {
    pub fn info(&mut self) -> vk::PipelineShaderStageCreateInfo<'_> {
        let info = vk::PipelineShaderStageCreateInfo::default().module(self.module).stage(self.kind).name(&self.entry);
        self.bounds_checks.as_mut().map_or(info, |checks| info.push_next(checks))
    }
}

pub(super) fn invalid(recipe: &Recipe, message: String) -> Error {
    Error::Shader { file: recipe.file.to_string(), message }
}

/// Builds a pipeline, and notes in `watched` the files that could change the result.
pub(super) fn create(workshop: &Workshop, recipe: &Recipe, watched: &mut Watched) -> Result<ShaderPipeline> {
    let device = &workshop.device;
    let invalid = |message| invalid(recipe, message);
    let unit = Unit::gather(&workshop.sources, &recipe.file, &recipe.variant, watched).map_err(invalid)?;
    let (bind_point, targets) = match &recipe.kind {
        RecipeKind::Compute => (vk::PipelineBindPoint::COMPUTE, vec![("cs_6_6", &*recipe.entry)]),
        RecipeKind::Raster(state) => {
            let pixel = state.pixel_entry.as_deref().map(|entry| ("ps_6_6", entry));
            (vk::PipelineBindPoint::GRAPHICS, [("vs_6_6", &*recipe.entry)].into_iter().chain(pixel).collect())
        }
        RecipeKind::RayTracing(_) => (vk::PipelineBindPoint::RAY_TRACING_KHR, vec![("lib_6_6", "")]),
    };
    let (has_vulkan_1_3, debug) = (device.0.adapter.has_vulkan_1_3(), device.0.options.capture);
    let mut interface = Interface::default();
    let (mut modules, mut print_sites) = (Vec::new(), PrintSites::default());
    for (profile, entry) in targets {
        let compiled =
            dxc::compile(&recipe.file, &unit, CompileTarget { profile, entry, has_vulkan_1_3, debug }, &workshop.disk)?;
        interface.add(&compiled.words).map_err(invalid)?;
        if !unit.prelude.is_empty() {
            print_sites.extend(spirv::print_sites(&compiled.words).map_err(invalid)?);
        }
        modules.push(compiled);
    }

    let mut members = Vec::new();
    for slot in interface.slots.iter().filter(|_| recipe.has_reflected_constants) {
        if let SlotKind::Constants(layout) = &slot.kind {
            let code = dxc::preprocess(&unit, &workshop.disk)?;
            members.push((slot.name.clone(), initialized(&code, &slot.name, layout, workshop)));
        }
    }

    let (set_layout, layout, raw, group_handles, statistics) = Default::default();
    let (device, declared, own_text_hash) = (device.clone(), unit.declared_resources(), unit.own_text_hash());
    let pipeline = ShaderPipeline {
        device,
        raw,
        bind_point,
        layout,
        set_layout,
        interface,
        declared,
        members,
        own_text_hash,
        group_handles,
        print_sites,
        statistics,
    };
    let is_checked = unit.is_checked() && workshop.device.info().bounds_checks;
    if unit.is_checked() && !is_checked && pipeline.own_text_hash.is_some() {
        static WARNING: Once = Once::new();
        let name = &workshop.device.info().name;
        WARNING.call_once(|| {
            tracing::warn!("{name} lacks VK_EXT_pipeline_robustness, so your shaders' buffer indices are not checked")
        });
    }
    let flags = workshop.device.pipeline_flags();
    let mut builder = PipelineBuilder { workshop, recipe, pipeline, flags, is_checked, modules: Vec::new() };
    for compiled in modules {
        let edits = spirv::Edits { places: builder.pipeline.interface.places(), sources: debug.then_some(&unit) };
        builder.add_module(&edits.apply(&compiled, &workshop.disk).map_err(invalid)?)?;
    }
    builder.create_layouts()?;
    match &recipe.kind {
        RecipeKind::Compute => builder.compute()?,
        RecipeKind::Raster(state) => builder.raster(state)?,
        RecipeKind::RayTracing(shaders) => builder.ray_tracing(shaders)?,
    }
    workshop.device.name_object(builder.pipeline.raw, &recipe.file);
    // SAFETY: the builder has just made the pipeline, with these flags.
    builder.pipeline.statistics = unsafe { workshop.device.statistics_of(builder.pipeline.raw, flags) }?;
    Ok(builder.pipeline)
}

impl PipelineBuilder<'_> {
    fn add_module(&mut self, words: &[u32]) -> Result<()> {
        let device = &self.workshop.device;
        let info = device.info();
        let capabilities = spirv::capabilities(words);
        let optional = [
            (Capability::RayQueryKHR, info.ray_query, "ray queries"),
            (Capability::RayTracingKHR, info.ray_pipeline, "ray-tracing pipelines"),
            (Capability::FragmentBarycentricKHR, info.barycentrics, "SV_Barycentrics"),
            (Capability::Int64Atomics, info.atomics_64, "64-bit atomics"),
        ];
        if let Some((.., feature)) =
            optional.iter().find(|(capability, has, _)| !has && capabilities.contains(capability))
        {
            return Err(invalid(self.recipe, format!("it needs {feature}, which {} does not have", info.name)));
        }
        // SAFETY: DXC validated the code, and the edits keep it valid.
        let raw =
            unsafe { device.raw().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) }?;
        device.name_object(raw, &self.recipe.file);
        self.modules.push(ShaderModule(device, raw));
        Ok(())
    }

    fn create_layouts(&mut self) -> Result<()> {
        let device = &self.workshop.device;
        let stages = match self.recipe.kind {
            RecipeKind::Compute => vk::ShaderStageFlags::COMPUTE,
            RecipeKind::Raster(_) => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
            RecipeKind::RayTracing(_) => vk::ShaderStageFlags::ALL,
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
    pub fn stage(&self, module: usize, entry: &str, model: ExecutionModel) -> Result<ShaderStage> {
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
        let strict = vk::PipelineRobustnessBufferBehaviorEXT::ROBUST_BUFFER_ACCESS_2;
        let bounds_checks =
            self.is_checked.then(|| vk::PipelineRobustnessCreateInfoEXT::default().storage_buffers(strict));
        match CString::new(entry) {
            Ok(name) if candidates.clone().any(|known| known == entry) => {
                Ok(ShaderStage { module: self.modules[module].1, kind, entry: name, bounds_checks })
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

    pub fn keep(&mut self, created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> Result<()> {
        self.pipeline.raw = match created {
            Ok(pipelines) => pipelines[0],
            Err((_, vk::Result::ERROR_DEVICE_LOST)) => return Err(Error::DeviceLost),
            Err((_, error)) => return Err(invalid(self.recipe, format!("the driver refused it: {error:?}"))),
        };
        Ok(())
    }

    fn compute(&mut self) -> Result<()> {
        let mut stage = self.stage(0, &self.recipe.entry, ExecutionModel::GLCompute)?;
        let info =
            vk::ComputePipelineCreateInfo::default().flags(self.flags).stage(stage.info()).layout(self.pipeline.layout);
        // SAFETY: the layout was made from this module's reflection.
        self.keep(unsafe {
            self.workshop.device.raw().create_compute_pipelines(self.workshop.driver.raw(), &[info], None)
        })
    }
}
