//! Bindless textures that frames fill from their own images.

use lucerna_framegraph::compile::Schedule;
use lucerna_framegraph::glam::{UVec2, Vec4, uvec2, vec4};
use lucerna_framegraph::*;

use crate::{assert_says, gpu_with};

const LOOK: &str = "
    Texture2D<float4> textures[];
    StructuredBuffer<uint2> place;
    RWTexture2D<float4> seen;
    [numthreads(1, 1, 1)] void main() { seen[uint2(0, 0)] = textures[place[0].x].Load(int3(0, 0, place[0].y)); }";

/// The first texel of a level, as a pass that is declared here sees it.
fn look(graph: &mut Graph, texture: &BindlessTexture, level: u32) -> Image {
    let place = graph.upload("place", &[uvec2(texture.index(), level)]);
    let mut seen = graph.image("seen", ImageDesc::new(Format::Rgba32Float, UVec2::ONE));
    graph.compute("look.hlsl").read("place", &place).write("seen", &mut seen).dispatch(1);
    seen
}

fn painted(graph: &mut Graph, format: Format, size: UVec2, color: Vec4) -> Image {
    let mut image = graph.image("painted", ImageDesc::new(format, size));
    graph.clear_to(&mut image, color);
    image
}

fn run<const N: usize>(gpu: &mut Gpu, declare: impl FnOnce(&mut Graph) -> [Image; N]) -> [Vec4; N] {
    let mut graph = gpu.graph();
    let results = declare(&mut graph).map(|image| graph.read_back(&image));
    gpu.submit(graph).unwrap();
    results.map(|result| result.wait_texels(gpu).unwrap()[0])
}

#[test]
fn passes_see_the_last_fill_that_was_declared_before_them_in_any_order() -> Result<()> {
    let mut gpu = gpu_with(&[("look.hlsl", LOOK)]);
    let texture =
        BindlessTexture::new(gpu.device(), "monitor", ImageDesc::new(Format::Rgba16Float, uvec2(6, 5)).all_mips())?;
    assert_eq!(run(&mut gpu, |graph| [look(graph, &texture, 2)]), [Vec4::ZERO]);
    let mut old = Vec4::ZERO;
    for seed in 0..8 {
        gpu.set_schedule(Schedule { shuffle: Some(seed), ..Default::default() });
        let (first, second) = (Vec4::splat(seed as f32 + 0.5), Vec4::splat(seed as f32 + 1.0));
        let seen = run(&mut gpu, |graph| {
            let [first, second] = [first, second].map(|color| painted(graph, Format::Rgba32Float, uvec2(9, 4), color));
            let before = look(graph, &texture, 0);
            graph.fill_texture(&texture, &first);
            let between = look(graph, &texture, 2);
            graph.fill_texture(&texture, &second);
            [before, between, look(graph, &texture, 1)]
        });
        assert_eq!(seen, [old, first, second]);
        old = second;
    }
    assert_eq!(run(&mut gpu, |graph| [look(graph, &texture, 0)]), [old]);
    Ok(())
}

#[test]
fn any_image_is_converted_to_the_texture() -> Result<()> {
    let mut gpu = gpu_with(&[("look.hlsl", LOOK)]);
    let cases = [
        (Format::Rg11B10Float, Format::Rgba8Srgb, vec4(0.25, 0.5, 1.0, 1.0)),
        (Format::Rgba8Srgb, Format::Rgba32Float, vec4(0.25, 0.5, 1.0, 0.5)),
        (Format::Bgra8Unorm, Format::Rgb10A2Unorm, vec4(0.25, 0.5, 1.0, 1.0)),
        (Format::Rg32Uint, Format::Rg16Float, vec4(3.0, 7.0, 0.0, 1.0)),
        (Format::Depth32Float, Format::R8Unorm, vec4(0.25, 0.0, 0.0, 1.0)),
    ];
    for (source, target, color) in cases {
        let texture = BindlessTexture::new(gpu.device(), "monitor", ImageDesc::new(target, uvec2(4, 4)).all_mips())?;
        let [seen] = run(&mut gpu, |graph| {
            let image = painted(graph, source, uvec2(3, 20), color);
            graph.fill_texture(&texture, &image);
            [look(graph, &texture, 2)]
        });
        assert!(seen.abs_diff_eq(color, 0.01), "{source:?} to {target:?} gave {seen}");
    }
    Ok(())
}

#[test]
fn every_texel_of_a_much_larger_image_counts() {
    let mut gpu = gpu_with(&[("look.hlsl", LOOK)]);
    let seen = run(&mut gpu, |graph| {
        let texture = graph.add_texture("uploaded", Format::R16Float, uvec2(2, 2), &[&[0; 8], &[0; 2]]);
        let mut image = graph.image("spark", ImageDesc::new(Format::R32Float, uvec2(16, 16)));
        graph.write_image(&mut image, &[&[256.0f32][..], &[0.0; 255]].concat());
        graph.fill_texture(&texture, &image);
        [0, 1].map(|level| look(graph, &texture, level))
    });
    assert_eq!(seen.map(|texel| texel.x), [4.0, 1.0]);
}

#[test]
fn layers_are_refused() -> Result<()> {
    let mut gpu = gpu_with(&[]);
    let desc = ImageDesc::new(Format::R8Unorm, uvec2(2, 2));
    assert!(BindlessTexture::new(gpu.device(), "layers", desc.layers(2)).is_err());
    let mut graph = gpu.graph();
    let layers = graph.persistent_image("layers", desc.layers(2));
    graph.fill_texture(&BindlessTexture::new(gpu.device(), "monitor", desc)?, &layers);
    assert_says(&gpu.submit(graph).unwrap_err().to_string(), &["`monitor`", "`layers` must be a single"]);
    Ok(())
}
