//! Each authoring mistake is an error that names the pass and the resource, and leaves the device usable.

use lucerna_framegraph::glam::{UVec2, uvec2};
use lucerna_framegraph::*;

use crate::{assert_says, gpu_with};

const BLUR: &str = "
    Texture2D<float4> source;
    RWTexture2D<float4> target;
    [numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID) { target[p] = source[p]; }";

const DRAW: &str = "
    float4 vertex(uint i : SV_VertexID) : SV_Position { return i; }
    float4 with_input(float4 position : POSITION) : SV_Position { return position; }
    float4 pixel() : SV_Target { return 1; }";

const DESC: ImageDesc =
    ImageDesc { format: Format::Rgba16Float, size: uvec2(8, 8), depth: 1, mip_count: 1, layer_count: 1 };

struct Author(Gpu);

impl Author {
    fn new(files: &[(&str, &str)]) -> Self {
        Self(gpu_with(&[&[("blur.hlsl", BLUR), ("draw.hlsl", DRAW)], files].concat()))
    }

    /// `declare` gets `lit`, which has been written, and `blurred`, which has not.
    #[track_caller]
    fn is_told(&mut self, parts: &[&str], declare: impl FnOnce(&mut Graph, &mut Image, &mut Image)) {
        let mut graph = self.0.graph();
        let (mut lit, mut blurred) = (graph.image("lit", DESC), graph.image("blurred", DESC));
        graph.clear(&mut lit);
        declare(&mut graph, &mut lit, &mut blurred);
        let error = self.0.submit(graph).expect_err("the mistake went unnoticed");
        assert!(!matches!(error, Error::Validation(_) | Error::Vulkan(_)), "{error}");
        assert_says(&error.to_string(), parts);
        let graph = self.0.graph();
        self.0.submit(graph).unwrap();
    }
}

fn blur(graph: &mut Graph, source: &impl Resource, target: &mut Image) {
    graph.compute("blur.hlsl").read("source", source).write("target", target).dispatch(DESC.size);
}

#[test]
fn unknown_and_missing_bindings_get_the_nearest_name() {
    let mut author = Author::new(&[]);
    author.is_told(&["pass `blur`", "`sorce`", "did you mean `source`?"], |graph, lit, blurred| {
        graph.compute("blur.hlsl").read("sorce", lit).write("target", blurred).dispatch(1);
    });
    author.is_told(&["pass `soften`", "`source`", "nothing is bound", ".read(\"source\""], |graph, _, blurred| {
        graph.compute("blur.hlsl").name("soften").write("target", blurred).dispatch(1);
    });
    author.is_told(&["pass `left/blur`", "did you mean `sources`?"], |graph, lit, blurred| {
        let bag = Bindings::new().read("sources", lit);
        graph.scope("left", |graph| graph.compute("blur.hlsl").bind(&bag).write("target", blurred).dispatch(1));
    });
}

#[test]
fn wrongly_typed_bindings_name_both_sides() {
    let narrow = BLUR.replace("RWTexture2D<float4>", "RWTexture2D<float>").replace("source[p];", "source[p].x;");
    let mut author = Author::new(&[("narrow.hlsl", &narrow)]);
    author.is_told(&["pass `blur`", "`source` as Texture2D", "`list` is a buffer"], |graph, _, blurred| {
        let list = graph.upload("list", &[1u32]);
        blur(graph, &list, blurred);
    });
    author.is_told(&["`target` as RWTexture2D", "`blurred` is bound for reading"], |graph, lit, blurred| {
        graph.compute("blur.hlsl").read("source", lit).read("target", blurred).dispatch(1);
    });
    author.is_told(&["`source` as Texture2D", "`lit` is bound for writing"], |graph, lit, blurred| {
        graph.compute("blur.hlsl").write("source", lit).write("target", blurred).dispatch(1);
    });
    author.is_told(
        &["pass `narrow`", "`blurred` is Rgba16Float", "more channels than float"],
        |graph, lit, blurred| {
            graph.compute("narrow.hlsl").read("source", lit).write("target", blurred).dispatch(1);
        },
    );
    for (desc, problem) in [
        (DESC.format(Format::R32Uint), "texels are uint, not float"),
        (DESC.layers(3), "has 3 layers"),
        (ImageDesc { depth: 4, ..DESC }, "three dimensions"),
        (DESC.format(Format::Depth32Float), "cannot be an RWTexture"),
    ] {
        author.is_told(&["pass `blur`", "`odd`", problem], |graph, lit, _| {
            let mut odd = graph.image("odd", desc);
            blur(graph, lit, &mut odd);
        });
    }
}

#[test]
fn a_read_of_what_was_never_written_is_refused() {
    let mut author = Author::new(&[]);
    author.is_told(&["pass `blur`", "`blurred`", "no earlier pass writes"], |graph, lit, blurred| {
        blur(graph, blurred, lit)
    });
    author.is_told(&["pass `blur`", "mip level 1 of `chain`"], |graph, _, blurred| {
        let chain = graph.image("chain", DESC.mips(2));
        graph.clear(&mut chain.mip(0));
        blur(graph, &chain, blurred);
    });
    author.is_told(&["pass `draw`", "`blurred`"], |graph, _, blurred| {
        graph.raster("draw.hlsl").color(blurred, Load::Keep).draw(3, 1)
    });
    author.is_told(&["pass `blur`", "same texels of `lit`"], |graph, lit, _| blur(graph, &lit.clone(), lit));
    author
        .is_told(&["pass `blur`", "mip levels 5..6", "`lit`"], |graph, lit, blurred| blur(graph, &lit.mip(5), blurred));
}

#[test]
fn a_stale_handle_names_the_pass_that_overtook_it() {
    let mut author = Author::new(&[]);
    let mut kept = None;
    author.is_told(&["pass `blur`", "`lit` is stale", "pass `draw`"], |graph, lit, blurred| {
        let before = kept.insert(lit.clone());
        graph.raster("draw.hlsl").color(lit, Load::Keep).draw(3, 1);
        blur(graph, before, blurred);
    });
    author.is_told(&["pass `blur`", "`source`", "another frame"], |graph, _, blurred| {
        blur(graph, &kept.unwrap(), blurred)
    });
}

#[test]
fn a_cycle_names_its_passes() {
    let mut author = Author::new(&[]);
    for (later, parts) in
        [("second", ["cycle", "`first`, `second`"]), ("secnod", ["pass `first`", "did you mean `second`?"])]
    {
        author.is_told(&parts, |graph, lit, blurred| {
            graph
                .compute("blur.hlsl")
                .name("first")
                .after(later)
                .read("source", lit)
                .write("target", blurred)
                .dispatch(1);
            graph.compute("blur.hlsl").name("second").read("source", blurred).write("target", lit).dispatch(1);
            graph.keep(lit);
        });
    }
}

#[test]
fn shaders_that_cannot_run_give_the_file_and_the_line() {
    let sampler = BLUR.replace("source[p]", "source.SampleLevel(sampler_linear, 0, 0)");
    let mut author = Author::new(&[
        ("typo.hlsl", "#include \"lib/é.hlsl\"\n[numthreads(1, 1, 1)] void main() {}"),
        ("lib/é.hlsl", "\u{feff}// Saved on Windows.\r\n\r\nflaot x;\r\n"),
        ("lost.hlsl", "\n#include \"nowhere.hlsl\""),
        ("struct.hlsl", "#include \"gpu/Tnit.hlsl\""),
        ("loop.hlsl", "#include \"loop.hlsl\""),
        ("sampler.hlsl", &format!("SamplerState sampler_linear;\n{sampler}")),
    ]);
    for (file, parts) in [
        ("typo.hlsl", ["pass `typo`", "lib/é.hlsl:3:1", "flaot"]),
        ("lost.hlsl", ["pass `lost`", "lost.hlsl:2", "cannot find the include \"nowhere.hlsl\""]),
        ("struct.hlsl", ["pass `struct`", "gpu_struct!", "did you mean `Tint`?"]),
        ("loop.hlsl", ["pass `loop`", "loop.hlsl:1", "nested too deeply"]),
        ("sampler.hlsl", ["pass `sampler`", "`sampler_linear`", "sampler_linear_clamp"]),
        ("absent.hlsl", ["pass `absent`", "absent.hlsl", "no such file"]),
    ] {
        author.is_told(&parts, |graph, _, _| graph.compute(file).dispatch(1));
    }
    author.is_told(&["pass `blur`", "never dispatched"], |graph, _, _| drop(graph.compute("blur.hlsl")));
}

#[test]
fn attachments_must_fit_each_other_and_the_shader() {
    let mut author = Author::new(&[]);
    author
        .is_told(&["pass `draw`", "no colour or depth attachment"], |graph, _, _| graph.raster("draw.hlsl").draw(3, 1));
    author.is_told(&["pass `draw`", "needs an SV_Target1"], |graph, lit, blurred| {
        graph.raster("draw.hlsl").color(lit, Load::Keep).color(blurred, Load::ZERO).draw(3, 1);
    });
    author.is_told(&["pass `draw`", "`lit` is [8, 8]", "`depth` is [1, 1]"], |graph, lit, _| {
        let mut depth = graph.image("depth", ImageDesc::new(Format::Depth32Float, UVec2::ONE));
        graph.raster("draw.hlsl").color(lit, Load::Keep).depth(&mut depth, Load::ZERO).draw(3, 1);
    });
    author.is_told(&["pass `draw`", "`blurred` is Rgba16Float", "depth attachment"], |graph, lit, blurred| {
        graph.raster("draw.hlsl").color(lit, Load::Keep).depth(blurred, Load::ZERO).draw(3, 1);
    });
    author.is_told(&["pass `draw`", "`POSITION`", "SV_VertexID"], |graph, lit, _| {
        graph.raster("draw.hlsl").entry("with_input").color(lit, Load::Keep).draw(3, 1);
    });
}

#[test]
fn what_is_too_large_says_what_it_needs_and_what_there_is() {
    let mut author = Author::new(&[]);
    let limits = author.0.device().info().limits;
    author.is_told(&["`huge`", "needs 1000000x8 texels", &limits.image_size.to_string()], |graph, _, _| {
        graph.image("huge", DESC.size(uvec2(1_000_000, 8)));
    });
    author.is_told(&["`huge`", "needs 4.0 TiB", &format_bytes(limits.buffer_bytes)], |graph, _, _| {
        graph.persistent_buffer::<u32>("huge", 1 << 40);
    });
    author.is_told(&["pass `blur`", "groups"], |graph, lit, blurred| {
        graph.compute("blur.hlsl").read("source", lit).write("target", blurred).dispatch(UVec2::MAX);
    });
    author.is_told(&["`empty`", "no texels"], |graph, _, _| _ = graph.image("empty", DESC.size(UVec2::ZERO)));
    author.is_told(&["`list`", "8 bytes at offset 4"], |graph, _, _| {
        let mut list = graph.buffer::<u32>("list", 2);
        graph.write(&mut list, 4, &[1u32, 2]);
    });
    assert_eq!(author.0.graph().discarded(), 5);
}

#[test]
fn a_validation_message_fails_the_frame() {
    // The graph does not look into a shader's arithmetic, but the layers add up its shared memory.
    let shader = "
        groupshared uint table[1 << 20]; RWStructuredBuffer<uint> list;
        [numthreads(1, 1, 1)] void main() { table[list[0]] = 1; GroupMemoryBarrier(); list[0] = table[list[1]]; }";
    let mut gpu = gpu_with(&[("greedy.hlsl", shader)]);
    let mut graph = gpu.graph();
    let mut list = graph.buffer::<u32>("list", 2);
    graph.compute("greedy.hlsl").write("list", &mut list).dispatch(1);
    assert!(matches!(gpu.submit(graph), Err(Error::Validation(_))));
}
