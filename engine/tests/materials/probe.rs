//! Runs `probe.hlsl`. The tests share one device and one set of features, and so each entry point compiles once.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use glam::{Vec2, Vec3, Vec4};
use lucerna_content::{Material, Texture};
use lucerna_engine::layout::{Instance, MeshInfo};
use lucerna_engine::materials::Materials;
use lucerna_framegraph::{Gpu, ShaderSources, gpu_struct};

use crate::catalogue;

const GROUP_SIZE: usize = 64;

gpu_struct! {
    pub struct ProbeQuestion {
        pub wo: Vec3,
        /// A material or a texture.
        pub subject: u32,
        pub wi: Vec3,
        pub footprint: f32,
        /// For the direction, the lobe and the choice in a mix.
        pub u: Vec4,
        /// Its x and y are the texture coordinates too.
        pub position: Vec3,
        pub _pad: u32,
    }

    pub struct ProbeAnswer {
        /// At the question's `wi`.
        pub value: Vec3,
        pub density: f32,
        pub sampled: Vec3,
        pub is_delta: u32,
        /// As a share of energy, with no factor for refraction.
        pub weight: Vec3,
        pub sampled_density: f32,
        pub normal: Vec3,
        pub eta: f32,
    }
}

pub struct Probe {
    pub materials: Materials,
    gpu: Gpu,
}

pub fn probe() -> MutexGuard<'static, Probe> {
    static PROBE: LazyLock<Mutex<Probe>> = LazyLock::new(|| Mutex::new(Probe::new()));
    PROBE.lock().unwrap_or_else(PoisonError::into_inner)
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

impl Probe {
    fn new() -> Self {
        let sources =
            ShaderSources::new().embedded(lucerna_hlsl::source).file("probe.hlsl", include_str!("probe.hlsl"));
        let gpu = Gpu::for_tests(
            lucerna_hlsl::editable_folder().into_iter().fold(ShaderSources::new(), ShaderSources::folder).and(sources),
        );
        let mut materials = Materials::default();
        for material in catalogue::feature_holders() {
            materials.add(&Arc::new(material));
        }
        for texture in catalogue::textures() {
            materials.add_texture(&texture);
        }
        Self { materials, gpu }
    }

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
        let pass = graph.compute("probe.hlsl").entry(entry).bind(&bindings);
        pass.read("questions", &asked).write("answers", &mut answers).dispatch(padded.len() as u32);
        let answers = graph.read_back(&answers);
        self.gpu.submit(graph).unwrap_or_else(|error| panic!("{error}"));
        let mut answers = answers.wait(&mut self.gpu).unwrap_or_else(|error| panic!("{error}"));
        answers.truncate(questions.len());
        answers
    }

    /// Keeps the material, so that its tables are made once.
    pub fn ask(&mut self, entry: &str, material: &Arc<Material>, questions: &[ProbeQuestion]) -> Vec<ProbeAnswer> {
        let row = self.materials.add(material);
        self.run(entry, row, questions)
    }

    /// As [`ask`](Self::ask), with a shader that is compiled for this material alone.
    pub fn ask_alone(
        &mut self,
        entry: &str,
        material: &Arc<Material>,
        questions: &[ProbeQuestion],
    ) -> Vec<ProbeAnswer> {
        let all = std::mem::take(&mut self.materials);
        let answers = self.ask(entry, material, questions);
        self.materials = all;
        answers
    }

    /// The share of energy that is scattered, by sampling.
    pub fn albedo(&mut self, material: &Arc<Material>, cosine: f32) -> Vec3 {
        mean(&self.ask("scatter", material, &questions(viewer(cosine), &vec![Vec3::Z; 1 << 15])), |answer| {
            answer.weight
        })
    }

    pub fn look_up(&mut self, texture: &Texture, footprint: f32, positions: &[Vec3]) -> Vec<Vec3> {
        let index = self.materials.add_texture(texture);
        let questions: Vec<_> =
            positions.iter().map(|&position| ProbeQuestion { position, footprint, ..Default::default() }).collect();
        let answers = self.run("look_up", index, &questions);
        self.materials.remove_texture(index);
        answers.iter().map(|answer| answer.value).collect()
    }
}
