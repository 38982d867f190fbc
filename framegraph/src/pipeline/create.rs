//! Builds one pipeline from its recipe.

use std::ffi::CString;

use ash::vk;
use spirq::prelude::ExecutionModel;
use spirq::spirv::Capability;

use super::initializers::initialized;
use super::library::Library;
use super::{Kind, Pipeline, Recipe};
use crate::error::suggestion;
use crate::shader::dxc::{self, Target};
use crate::shader::includes::{Unit, Watched};
use crate::shader::reflect::{Interface, SlotKind};
use crate::shader::spirv::Module;
use crate::{Device, Error, Result};

/// A shader module, which is needed only while its pipeline is made.
struct ShaderModule<'a>(&'a Device, vk::ShaderModule);

impl Drop for ShaderModule<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.0.raw().destroy_shader_module(self.1, None) };
    }
}

pub(super) struct Builder<'a> {
    pub library: &'a Library,
    pub recipe: &'a Recipe,
    pub pipeline: Pipeline,
    is_checked: bool,
    modules: Vec<ShaderModule<'a>>,
}

/// One entry point of a pipeline.
pub(super) struct Stage {
    module: vk::ShaderModule,
    kind: vk::ShaderStageFlags,
    pub entry: CString,
    bounds_checks: Option<vk::PipelineRobustnessCreateInfoEXT<'static>>,
}

impl Stage {
    pub fn info(&mut self) -> vk::PipelineShaderStageCreateInfo<'_> {
        let info = vk::PipelineShaderStageCreateInfo::default().module(self.module).stage(self.kind).name(&self.entry);
        self.bounds_checks.as_mut().map_or(info, |checks| info.push_next(checks))
    }
}

pub(super) fn invalid(recipe: &Recipe, message: String) -> Error {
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
    let (has_vulkan_1_3, debug) = (device.0.adapter.has_vulkan_1_3(), device.0.options.capture);
    let mut interface = Interface::default();
    let mut modules = Vec::new();
    for (profile, entry) in targets {
        let spirv = dxc::compile(&recipe.file, &unit, Target { profile, entry, has_vulkan_1_3, debug }, &library.disk)?;
        interface.add(&spirv).map_err(invalid)?;
        modules.push(Module::parse(&spirv));
    }

    let mut members = Vec::new();
    for slot in interface.slots.iter().filter(|_| recipe.has_reflected_constants) {
        if let SlotKind::Constants(layout) = &slot.kind {
            let code = dxc::preprocess(&unit, &library.disk)?;
            members.push((slot.name.clone(), initialized(&code, &slot.name, layout, device, &library.disk)));
        }
    }

    let (set_layout, layout, raw, group_handles) = Default::default();
    let (device, declared, own_text_hash) = (device.clone(), unit.declared_resources(), unit.own_text_hash());
    let pipeline = Pipeline {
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
    };
    let is_checked = unit.files[0].is_checked && library.device.info().bounds_checks;
    let mut builder = Builder { library, recipe, pipeline, is_checked, modules: Vec::new() };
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
    pub fn stage(&self, module: usize, entry: &str, model: ExecutionModel) -> Result<Stage> {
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
                Ok(Stage { module: self.modules[module].1, kind, entry: name, bounds_checks })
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
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.info()).layout(self.pipeline.layout);
        // SAFETY: the layout was made from this module's reflection.
        self.keep(unsafe {
            self.library.device.raw().create_compute_pipelines(self.library.driver.raw(), &[info], None)
        })
    }
}
