//! The world's mirror on the GPU. A frame costs what changed, not what exists.

mod component_buffer;
mod device_copy;
mod extent;
mod hierarchy;
mod instances;
mod invertible;
mod lights;
mod links;
mod meshes;
mod packed_buffer;
mod procedurals;
mod shading;
mod shapes;
mod snapshot;

use std::ops::Range;

use glam::Vec3;
use lucerna_content::{Bounds, Camera, Cutout, Emission, Light, Media, Medium, Sides};
use lucerna_framegraph::{Bindings, Buffer, GpuType, Graph};

use self::component_buffer::{AnyComponentBuffer, ComponentBuffer};
use self::extent::Extent;
use self::hierarchy::Hierarchy;
use self::instances::Instances;
use self::lights::PlacedLights;
pub use self::packed_buffer::PackedBuffer;
use self::shading::ShadingData;
use self::shapes::Shapes;
pub use self::snapshot::{Emitter, MeshEntry, Snapshot};
use crate::layout::{
    GpuMedium, INSTANCE_CULL_BACK, INSTANCE_CUTOUT, INSTANCE_INTERFACE, INSTANCE_MEDIA, INSTANCE_PANE,
};
use crate::materials::Materials;
use crate::materials::lobes::BSDF_SUBSURFACE;
use crate::placed::Placed;
use crate::{IdSet, Material, Mesh, MorphWeights, Skeleton, Watcher, World};

/// A [`World`], packed into buffers on the GPU.
pub struct GpuScene {
    style_watcher: Watcher,
    pose_watcher: Watcher,
    light_watcher: Watcher,
    hierarchy: Hierarchy,
    instances: Instances,
    shapes: Shapes,
    shading_data: ShadingData,
    /// Those of the cameras that have a field.
    camera_media: Vec<GpuMedium>,
    lights: PlacedLights,
    emitters: Vec<Emitter>,
    extent: Extent,
    component_buffers: Vec<Box<dyn AnyComponentBuffer + Send>>,
    /// The entities whose transform this update packs.
    placed: IdSet,
    changed_instances: Vec<Range<u32>>,
    changed_meshes: Vec<u32>,
    counters: Counters,
    bindings: Bindings,
    /// This frame's vertices and indices.
    geometry: Option<(Buffer, Buffer)>,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    frame: u64,
    version: u64,
    lights_version: u64,
    discarded_graphs: u64,
}

impl Default for GpuScene {
    /// An empty mirror.
    fn default() -> Self {
        Self::continuing(Counters::default())
    }
}

impl GpuScene {
    fn continuing(counters: Counters) -> Self {
        let shapes = Watcher::default().of::<Mesh>().of::<Skeleton>();
        Self {
            style_watcher: shapes.of::<Material>().of::<Sides>().of::<Emission>().of::<Cutout>().of::<Media>(),
            pose_watcher: Watcher::default().of::<Mesh>().of::<Skeleton>().of::<MorphWeights>(),
            light_watcher: Watcher::default().of::<Light>(),
            hierarchy: Hierarchy::new(),
            instances: Instances::new(),
            shapes: Shapes::new(),
            shading_data: ShadingData::new(),
            camera_media: Vec::new(),
            lights: PlacedLights::default(),
            emitters: Vec::new(),
            extent: Extent::new(),
            component_buffers: Vec::new(),
            placed: IdSet::default(),
            changed_instances: Vec::new(),
            changed_meshes: Vec::new(),
            counters,
            bindings: Bindings::new(),
            geometry: None,
        }
    }

    /// Mirrors a component of your own, from the next update on. Only changes are packed and uploaded.
    ///
    /// Shaders declare `StructuredBuffer<T> name;` and index it by instance, as in `name[surface.instance]`. An entity
    /// with no `C` has zeros there.
    pub fn add_component_buffer<C: hecs::Component, T: GpuType + Send + Sync>(
        &mut self,
        name: &str,
        pack: fn(&C) -> T,
    ) {
        self.component_buffers.push(Box::new(ComponentBuffer::new(name, pack)));
    }

    /// Catches up with the world and uploads what changed. Call it once a frame, before the passes that read the scene.
    ///
    /// It may be given another world than the last time. If the scene does not fit on the device, the graph fails.
    pub fn update(&mut self, graph: &mut Graph, world: &mut World) {
        if self.counters.discarded_graphs != graph.discarded() {
            // Uploads were lost with a graph that never ran. Skipping a frame makes readers start again too.
            let Counters { frame, version, lights_version, .. } = self.counters;
            let (frame, version, lights_version) = (frame + 1, version + 1, lights_version + 1);
            let counters = Counters { frame, version, lights_version, discarded_graphs: graph.discarded() };
            let component_buffers = std::mem::take(&mut self.component_buffers);
            *self = Self { component_buffers, ..Self::continuing(counters) };
        }
        let lights_changed = self.pack(world);
        self.note_changes(lights_changed);
        self.upload(graph);
        for buffer in &mut self.component_buffers {
            self.counters.version += u64::from(buffer.pack(world));
            self.bindings = buffer.upload(graph, std::mem::take(&mut self.bindings));
        }
    }

    /// What shaders that include `lib/scene.hlsl` and `lib/material.hlsl` need in this frame: buffers, and a `HAS_`
    /// macro for each feature.
    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    /// The packed scene, and what the last update changed.
    ///
    /// # Panics
    /// Before the first [`update`](Self::update).
    pub fn snapshot(&self) -> Snapshot<'_> {
        let (vertices, indices) = self.geometry.as_ref().expect("`GpuScene::update` comes before `snapshot`");
        Snapshot {
            frame: self.counters.frame,
            version: self.counters.version,
            instances: self.instances.buffer.as_slice(),
            changed_instances: &self.changed_instances,
            instance_flags: self.instances.flags_in_use(),
            bounds: self.extent.bounds,
            meshes: &self.shapes.meshes.entries,
            changed_meshes: &self.changed_meshes,
            has_boxed_shapes: self.shapes.meshes.procedurals.has_boxed(),
            extras: self.shading_data.extras.as_slice(),
            vertices,
            indices,
            emitters: &self.emitters,
            lights: &self.lights.list,
            lights_version: self.counters.lights_version,
        }
    }

    /// A box around every instance. It may be too large for a while after some have moved or gone.
    pub fn bounds(&self) -> Bounds {
        self.extent.bounds
    }

    /// Whether a point lies in the box around some volume.
    pub fn may_be_in_volume(&self, point: Vec3) -> bool {
        let scene = self.snapshot();
        let mut volumes = self.instances.volumes.iter().filter_map(|&slot| Placed::at(&scene, slot));
        volumes.any(|volume| volume.bounds().contains_point(point.into()))
    }

    /// Whether any medium varies or glows.
    pub fn has_medium_fields(&self) -> bool {
        !self.shading_data.fields.is_empty()
    }

    /// Whether any surface has a subsurface material, or bounds a medium that scatters, or any medium glows.
    pub fn has_scattering(&self) -> bool {
        let ShadingData { materials, fields, scattering_count, .. } = &self.shading_data;
        *scattering_count > 0 || fields.any_glows() || materials.lobes_in_use() & BSDF_SUBSURFACE != 0
    }

    /// The medium of one of the world's cameras or surfaces, as shaders see it.
    pub fn medium(&self, medium: &Medium) -> GpuMedium {
        self.shading_data.fields.find(medium)
    }

    /// The materials and textures that the instances use.
    pub fn materials(&self) -> &Materials {
        &self.shading_data.materials
    }

    /// How many different materials the instances use, the parts of mixes included.
    pub fn material_count(&self) -> usize {
        self.shading_data.materials.count()
    }

    /// Brings the CPU's copies up to date, and returns whether a light with no surface changed.
    fn pack(&mut self, world: &mut World) -> bool {
        self.hierarchy.update(world);
        self.hold_camera_media(world);
        let restyled = self.style_watcher.changes(world);
        let (posed, relit) = (self.pose_watcher.changes(world), self.light_watcher.changes(world));
        let placements = self.hierarchy.placements(world);

        let leavers = self.shapes.find_leavers(world, posed);
        self.instances.restyle(world, restyled, &mut self.shapes, &mut self.shading_data);
        self.instances.restyle(world, &leavers, &mut self.shapes, &mut self.shading_data);
        self.shapes.sweep();
        self.shading_data.sweep();
        self.placed.clear();
        self.placed.insert_all(placements.moved);
        self.placed.insert_all(restyled);
        self.placed.insert_all(&leavers);
        self.instances.place(&placements, &self.placed);
        self.shapes.deform(&placements, posed, &mut self.placed);
        self.extent.update(self.instances.buffer.as_slice(), self.shapes.meshes.infos.as_slice(), &self.placed);
        self.lights.update(&placements, relit)
    }

    fn hold_camera_media(&mut self, world: &World) {
        let fields = &mut self.shading_data.fields;
        self.camera_media.drain(..).for_each(|medium| fields.release(&medium));
        for camera in world.query::<&Camera>().iter().filter(|camera| camera.medium.field.is_some()) {
            self.camera_media.push(fields.acquire(&camera.medium));
        }
    }

    fn note_changes(&mut self, mut lights_changed: bool) {
        let (meshes, extras) = (&mut self.shapes.meshes.changed, self.shading_data.extras.changed());
        if let Some(emitters) = self.instances.changed_emitters(meshes, extras) {
            self.emitters = emitters;
            lights_changed = true;
        }
        self.changed_instances.clear();
        self.changed_instances.extend(self.instances.buffer.changed().ranges());
        self.changed_meshes.clear();
        self.changed_meshes.extend(meshes.iter());
        let still = self.changed_instances.is_empty() && meshes.is_empty() && extras.is_empty() && !lights_changed;
        meshes.clear();
        self.counters.frame += 1;
        self.counters.version += u64::from(!still);
        self.counters.lights_version += u64::from(lights_changed);
    }

    fn upload(&mut self, graph: &mut Graph) {
        let deforms = self.shapes.has_deformers();
        let (meshes, shading_data) = (&mut self.shapes.meshes, &mut self.shading_data);
        let (instances, previous_instances) = self.instances.buffer.upload_with_previous(graph);
        let (vertices, previous_vertices) = if deforms {
            meshes.vertices.upload_with_previous(graph)
        } else {
            let vertices = meshes.vertices.upload(graph);
            (vertices.clone(), vertices)
        };
        let indices = meshes.indices.upload(graph);
        let in_use = |flag: u32| self.instances.flags_in_use() & flag != 0;
        let bindings = shading_data
            .materials
            .upload(graph)
            .read("instances", &instances)
            .read("previous_instances", &previous_instances)
            .read("extras", &shading_data.extras.upload(graph))
            .read("meshes", &meshes.infos.upload(graph))
            .read("vertices", &vertices)
            .read("previous_vertices", &previous_vertices)
            .read("indices", &indices)
            .read("uvs", &meshes.uvs.upload(graph))
            .read("vertex_details", &meshes.details.upload(graph))
            .define("HAS_VERTEX_DETAILS", meshes.detailed_count > 0)
            .define("HAS_STRANDS", meshes.strand_count > 0)
            .define("HAS_ODD_SCALES", self.instances.odd_scales.are_drawn)
            .define("HAS_DEFORMATION", deforms)
            .define("HAS_CUTOUTS", in_use(INSTANCE_CUTOUT))
            .define("HAS_CULLING", in_use(INSTANCE_CULL_BACK))
            .define("HAS_MEDIA", in_use(INSTANCE_MEDIA))
            .define("HAS_INTERFACES", in_use(INSTANCE_INTERFACE))
            .define("HAS_PANES", in_use(INSTANCE_PANE))
            .define("HAS_VOLUMES", !self.instances.volumes.is_empty())
            .define("HAS_SEVERAL_VOLUMES", self.instances.volumes.len() > 1)
            .define("HAS_SCATTERING", shading_data.scattering_count > 0)
            .define("HAS_EMISSION_TEXTURES", shading_data.emission_texture_count > 0);
        let bindings = shading_data.fields.upload(graph, bindings);
        self.bindings = meshes.procedurals.upload(graph, bindings);
        self.geometry = Some((vertices, indices));
    }
}
