//! Shows parts of small images and buffers whose contents are known.

use glam::{UVec2, Vec4, uvec3, vec2};
use lucerna_framegraph::{Format, Gpu, Graph, ImageDesc};

use super::*;

/// `fog` is 2x1x3, `cards` is an array of the same size, and each number is one more than the last.
fn small_frame(gpu: &mut Gpu) -> Graph {
    let mut graph = gpu.graph();
    let texels = Vec::from_iter((0..6).map(|index| vec2(0.0, 1.0) + 2.0 * index as f32));
    let mut fog = graph.image("fog", ImageDesc::volume(Format::Rg32Float, uvec3(2, 1, 3)));
    graph.write_image(&mut fog, &texels);
    let mut cards = graph.image("cards", ImageDesc::new(Format::Rg32Uint, UVec2::new(2, 1)).layers(3));
    graph.write_image(&mut cards, &Vec::from_iter(texels.iter().map(|texel| texel.as_uvec2())));
    graph.upload("points", &texels);
    graph.upload("bytes", &[0u8, 1, 2, 3, 4, 5, 6, 7]);
    graph.buffer::<f32>("never written", 4);
    graph
}

#[test]
fn slices_channels_and_ranges_pick_their_values() {
    let mut gpu = Gpu::for_tests(lucerna_passes::shader_sources());
    let mut graph = small_frame(&mut gpu);
    let choices = ["fog:slice=2", "fog:slice=1:channel=g:range=4..9", "cards:slice=1:channel=g:range=4..9"];
    let outputs = choices.map(|choice| show(&mut graph, choice).unwrap());
    let readbacks = outputs.map(|output| [graph.read_back(&output.radiance), graph.read_back(&output.display)]);
    gpu.submit(graph).unwrap();
    let [slice, of_volume, of_array] = readbacks.map(|both| both.map(|image| image.wait_texels(&mut gpu).unwrap()));

    assert_eq!(slice[0], [Vec4::new(8.0, 9.0, 0.0, 1.0), Vec4::new(10.0, 11.0, 0.0, 1.0)]);
    for [values, colors] in [of_volume, of_array] {
        assert_eq!([values[0].x, values[1].x], [5.0, 7.0]);
        assert_eq!(colors, [0.2, 0.6].map(|grey| Vec4::new(grey, grey, grey, 1.0)));
    }
}

#[test]
fn a_window_of_rows_is_read_back() {
    let mut gpu = Gpu::for_tests(lucerna_passes::shader_sources());
    let mut graph = small_frame(&mut gpu);
    let readbacks = [("points", 4..99), ("bytes", 3..5), ("points", 50..60)].map(|(name, rows)| {
        let buffer = graph.find_buffer(name).unwrap();
        RowsReadback::new(&mut graph, &buffer, rows)
    });
    gpu.submit(graph).unwrap();
    gpu.wait_idle().unwrap();
    let [points, bytes, beyond] = readbacks.map(|readback| readback.poll().unwrap());
    assert_eq!((points.total, &*points.to_text()), (6, "row     x     y\n  4   8.0   9.0\n  5  10.0  11.0\n"));
    assert_eq!(bytes.to_csv(), "row,value\n3,0x03\n4,0x04\n");
    assert_eq!(beyond.to_csv(), "row,x,y\n");
}

#[test]
fn the_frame_lists_what_can_be_shown_and_refuses_the_rest() {
    let mut gpu = Gpu::for_tests(lucerna_passes::shader_sources());
    let mut graph = small_frame(&mut gpu);
    let describe = |FrameResource { name, shape }: &_| format!("{name}: {}", ResourceShape::to_string(shape));
    let listed = Vec::from_iter(FrameResource::all_of(&graph).iter().map(describe));
    assert_eq!(listed, ["fog: 2x1x3 Rg32Float", "cards: 2x1x3 Rg32Uint", "points: 6 x float2", "bytes: 8 x 8 bits"]);
    for (choice, reason) in [
        ("fog:slice=3", "no slice 3: its last is 2"),
        ("fog:1", "no mip level 1"),
        ("fog:channel=b", "no channel b, only r, g"),
        ("fog:rows=0..1", "`rows` is for buffers"),
        ("points:channel=r", "it is a buffer"),
        ("points:rows=6..7", "no row 6, only 6 rows"),
        ("never written", "Its buffers are: points, bytes"),
    ] {
        let error = select(&mut graph, choice).err().expect(choice).to_string();
        assert!(error.contains(reason), "{error}");
    }
}
