//! Gives the path tracer a camera's lens of glass surfaces.

use glam::Vec4;
use lucerna_content::{Camera, LensSurface};
use lucerna_framegraph::{Bindings, gpu_struct};

use crate::Frame;

gpu_struct! {
    struct GpuLens {
        image_distance: f32,
        brightness: f32,
        rings_per_length: f32,
        ring_count: u32,
        surface_count: u32,
        _pad: [u32; 3],
    }

    struct GpuLensSurface {
        z: f32,
        curvature: f32,
        opening: f32,
        index_ratio: f32,
    }
}

/// What `compound_lens.hlsl` needs, if the view's camera has such a lens.
pub(super) fn compound_lens(frame: &mut Frame) -> Option<Bindings> {
    let lens = frame.world.get::<Camera>(frame.camera?).ok()?.compound_lens.clone()?;
    let pack = |&LensSurface { z, radius, opening, index_ratio }: &LensSurface| match radius {
        0.0 => GpuLensSurface { z, curvature: 0.0, opening, index_ratio: 1.0 },
        _ => GpuLensSurface { z, curvature: radius.recip(), opening, index_ratio },
    };
    let surfaces = Vec::from_iter(lens.surfaces.iter().map(pack));
    let pupils = Vec::from_iter(lens.pupils.iter().map(|&[low, high]| Vec4::from((low, high))));
    let constants = GpuLens {
        image_distance: lens.image_distance,
        brightness: lens.brightness,
        rings_per_length: pupils.len() as f32 / lens.film_radius,
        ring_count: pupils.len() as u32,
        surface_count: surfaces.len() as u32,
        _pad: [0; 3],
    };
    let bindings = Bindings::new().define("HAS_COMPOUND_LENS", true).uniform("compound_lens", constants);
    let bindings = bindings.read("lens_surfaces", &frame.graph.upload("lens_surfaces", &surfaces));
    Some(bindings.read("lens_pupils", &frame.graph.upload("lens_pupils", &pupils)))
}
