//! Asks the device what a material or a texture does on a flat surface that faces +z.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use lucerna_content::{Material, Texture};
use lucerna_framegraph::{Gpu, ShaderSources, gpu_struct};

use crate::layout::{Instance, MeshInfo};
use crate::materials::Materials;

const SHADER: &str = "engine/material_probe.hlsl";
const GROUP_SIZE: usize = 64;
/// Enough for an albedo to within about half a percent.
const ALBEDO_SAMPLES: usize = 1 << 15;

gpu_struct! {
    /// What one thread of a [`MaterialProbe`] is asked.
    pub struct ProbeQuestion {
        /// Towards the viewer.
        pub wo: Vec3,
        /// A material or a texture. The probe sets it.
        pub subject: u32,
        /// Towards the light.
        pub wi: Vec3,
        /// The width over which textures are filtered.
        pub footprint: f32,
        /// Random numbers: two for the direction, one for the lobe and one for the choice in a mix.
        pub u: Vec4,
        /// The point. Its x and y are the texture coordinates too.
        pub position: Vec3,
        /// Padding.
        pub _pad: u32,
    }

    /// What that thread finds.
    pub struct ProbeAnswer {
        /// The BSDF times the cosine, at the question's `wi`.
        pub value: Vec3,
        /// The density with which that direction is sampled.
        pub density: f32,
        /// The direction that the question's `u` picks.
        pub sampled: Vec3,
        /// 1 if that comes from a mirror or from smooth glass.
        pub is_delta: u32,
        /// The sample's share of energy, with no factor for refraction.
        pub weight: Vec3,
        /// The sample's density, or 0 if there is no sample.
        pub sampled_density: f32,
        /// The shading normal.
        pub normal: Vec3,
        /// The relative index of refraction that the sample crossed.
        pub eta: f32,
    }
}

impl ProbeAnswer {
    /// The sampled direction, if there is one that the density covers.
    pub fn rough_direction(&self) -> Option<Vec3> {
        (self.sampled_density > 0.0 && self.is_delta == 0).then_some(self.sampled)
    }
}

/// A device that reports every validation message, and the materials on it. Each method panics on any error.
///
/// An `entry` is `"scatter"` for the path tracer's `Bsdf`, or `"appearance"` for the hybrid pipeline's model. The
/// latter's `weight` is its whole albedo, and its `eta` the specular part of that.
pub struct MaterialProbe {
    /// All that it has been asked about. Its shader is compiled again when one needs a new feature.
    pub materials: Materials,
    gpu: Gpu,
}

/// A unit vector with this z, at an azimuth that is no axis of symmetry.
pub fn viewer(cosine: f32) -> Vec3 {
    (Vec2::from_angle(0.6) * (1.0 - cosine * cosine).sqrt()).extend(cosine)
}

/// One question for each `wi`, with independent random numbers.
pub fn questions(wo: Vec3, directions: &[Vec3]) -> Vec<ProbeQuestion> {
    let mut random = fastrand::Rng::with_seed(2);
    let question = |&wi| ProbeQuestion { wo, wi, u: [(); 4].map(|()| random.f32()).into(), ..Default::default() };
    directions.iter().map(question).collect()
}

/// The mean of one field.
pub fn mean(answers: &[ProbeAnswer], field: impl Fn(&ProbeAnswer) -> Vec3) -> Vec3 {
    (answers.iter().map(|answer| field(answer).as_dvec3()).sum::<glam::DVec3>() / answers.len() as f64).as_vec3()
}

impl MaterialProbe {
    /// A probe that looks for the types' files in `sources`, and then among the stock shaders.
    pub fn new(sources: ShaderSources) -> Self {
        let sources = lucerna_hlsl::editable_folder().into_iter().fold(sources, ShaderSources::folder);
        Self { materials: Materials::default(), gpu: Gpu::for_tests(sources.embedded(lucerna_hlsl::source)) }
    }

    /// Asks about a row of [`materials`](Self::materials).
    pub fn run(&mut self, entry: &str, subject: u32, questions: &[ProbeQuestion]) -> Vec<ProbeAnswer> {
        let padded = questions.iter().cycle().take(questions.len().next_multiple_of(GROUP_SIZE));
        let padded: Vec<_> = padded.map(|question| ProbeQuestion { subject, ..*question }).collect();
        let mut graph = self.gpu.graph();
        let bindings = self.materials.upload(&mut graph);
        let (instances, meshes) =
            (graph.upload("instances", &[Instance::default()]), graph.upload("meshes", &[MeshInfo::default()]));
        let bindings = bindings.read("instances", &instances).read("meshes", &meshes);
        let asked = graph.upload("questions", &padded);
        let mut answers = graph.buffer::<ProbeAnswer>("answers", padded.len());
        let pass = graph.compute(SHADER).entry(entry).bind(&bindings);
        pass.read("questions", &asked).write("answers", &mut answers).dispatch(padded.len() as u32);
        let answers = graph.read_back(&answers);
        self.gpu.submit(graph).unwrap_or_else(|error| panic!("{error}"));
        let mut answers = answers.wait(&mut self.gpu).unwrap_or_else(|error| panic!("{error}"));
        answers.truncate(questions.len());
        answers
    }

    /// Asks about a material, and keeps it, so that its tables are made once.
    pub fn ask(&mut self, entry: &str, material: &Arc<Material>, questions: &[ProbeQuestion]) -> Vec<ProbeAnswer> {
        let row = self.materials.add(material);
        self.run(entry, row, questions)
    }

    /// The share of energy that is scattered, by sampling.
    pub fn albedo(&mut self, material: &Arc<Material>, cosine: f32) -> Vec3 {
        mean(&self.ask("scatter", material, &questions(viewer(cosine), &vec![Vec3::Z; ALBEDO_SAMPLES])), |answer| {
            answer.weight
        })
    }

    /// A texture's values at these points.
    pub fn look_up(&mut self, texture: &Texture, footprint: f32, positions: &[Vec3]) -> Vec<Vec3> {
        let index = self.materials.add_texture(texture);
        let questions: Vec<_> =
            positions.iter().map(|&position| ProbeQuestion { position, footprint, ..Default::default() }).collect();
        let answers = self.run("look_up", index, &questions);
        self.materials.remove_texture(index);
        answers.iter().map(|answer| answer.value).collect()
    }
}
