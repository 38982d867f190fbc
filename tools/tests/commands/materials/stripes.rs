use lucerna::engine::materials::testing::{Furnace, check_material};
use lucerna::engine::materials::{MaterialRole, MaterialType};
use lucerna::framegraph::{ShaderSources, gpu_struct};
use lucerna::glam::Vec3;

gpu_struct! {
    pub struct Stripes { pub paint: Vec3, pub count: f32 }
}

impl MaterialType for Stripes {
    const FILE: &str = "stripes.hlsl";
    const ROLE: MaterialRole = MaterialRole::Pattern;
}

#[test]
fn white_stripes_lose_no_light() -> Result<(), String> {
    let sources = ShaderSources::new().file("stripes.hlsl", include_str!("stripes.hlsl"));
    check_material(sources, Stripes { paint: Vec3::ONE, count: 4.0 }.into_material(), Furnace::StaysWhite)
}
