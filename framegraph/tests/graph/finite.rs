//! The search for the first pass that writes NaN or infinity.

use lucerna_framegraph::glam::{UVec3, Vec3, Vec4, uvec2, uvec3};
use lucerna_framegraph::*;

use crate::gpu_with;

gpu_struct! {
    struct Spark { id: u32, velocity: Vec3 }
}

/// Each entry point writes `bits` to one place.
const SHADER: &str = r#"
    #include "gpu/Spark.hlsl"
    StructuredBuffer<uint> bits;
    RWTexture2D<float4> flat;
    RWTexture3D<float> volume;
    RWStructuredBuffer<Spark> sparks;
    [numthreads(1, 1, 1)] void to_flat() { flat[uint2(2, 1)] = float4(0, 0, 0, asfloat(bits[0])); }
    [numthreads(1, 1, 1)] void to_volume() { volume[uint3(1, 2, 3)] = asfloat(bits[0]); }
    [numthreads(1, 1, 1)] void to_sparks() { sparks[0].id = ~0u; sparks[5].velocity.y = asfloat(bits[0]); }"#;

/// Three passes that each write a value to a resource of their own.
fn run(gpu: &mut Gpu, values: [f32; 3]) -> Result<u64> {
    let mut graph = gpu.graph();
    let mut flat = graph.image("flat", ImageDesc::new(Format::Rgba16Float, uvec2(8, 8)).mips(2));
    let mut volume = graph.persistent_image("volume", ImageDesc::volume(Format::R32Float, uvec3(4, 4, 4)));
    let sparks = Bindings::new().read_write("sparks", &graph.upload("sparks", &[Spark::default(); 7]));
    let [first, second, third] = values.map(|value| graph.upload("bits", &[value.to_bits()]));
    let mut pass = |entry: &str, bits: &Buffer, target: Option<(&str, &mut Image)>| {
        let pass = graph.compute("spoil.hlsl").name(entry).entry(entry).read("bits", bits);
        match target {
            Some((name, image)) => pass.write(name, image).dispatch(UVec3::ONE),
            None => pass.bind(&sparks).dispatch(UVec3::ONE),
        }
    };
    pass("to_flat", &first, Some(("flat", &mut flat.mip(1))));
    pass("to_volume", &second, Some(("volume", &mut volume)));
    pass("to_sparks", &third, None);
    graph.clear_to(&mut flat, Vec4::ZERO);
    gpu.submit(graph)
}

#[test]
fn the_first_pass_to_write_nan_is_named_with_the_place() {
    let mut gpu = gpu_with(&[("spoil.hlsl", SHADER)]);
    let (nan, infinity) = (f32::NAN, f32::NEG_INFINITY);
    run(&mut gpu, [nan, 0.0, nan]).unwrap();
    gpu.set_check_finite(true);
    for (values, pass, place) in [
        ([nan, nan, nan], "to_flat", "1 texel of `flat`, first at (2, 1)"),
        ([1.0, infinity, nan], "to_volume", "1 texel of `volume`, first at (1, 2, 3)"),
        ([1.0, f32::MAX, nan], "to_sparks", "1 number of `sparks`, first at sparks[5].velocity.y"),
    ] {
        let error = run(&mut gpu, values).unwrap_err().to_string();
        assert_eq!(error, format!("pass `{pass}`: it wrote NaN or infinity to {place}"));
    }
    run(&mut gpu, [1.0; 3]).unwrap();
}
