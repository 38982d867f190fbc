//! Reads pbrt's curves. Neighbours that look alike become one mesh, since a head of hair is a million shapes.

use glam::{FloatExt, Vec3};

use super::Version;
use super::description::{DeclaredShape, MaterialChoice};
use super::entity::Entity;
use crate::limits::Budget;
use crate::shapes::{Fineness, Segment, ShapeFault, reserve_mesh};
use crate::{StrandShape, Strands, TriangleMesh};

/// The most curves in one mesh. Meshes are built in parallel, and so are their trees.
const MOST_IN_A_MESH: usize = 1 << 14;
/// Any other parameter gives a curve an alpha or a material of its own.
const SHAPE_PARAMETERS: [&str; 9] = ["P", "N", "width", "width0", "width1", "basis", "degree", "type", "splitdepth"];

/// For each shape, how many curves its mesh holds: itself and those that follow. It is 0 for the rest of them, and
/// for any other shape.
pub fn bundle_sizes(shapes: &[DeclaredShape]) -> Vec<usize> {
    let mut sizes = vec![0; shapes.len()];
    let mut first = 0;
    for (index, shape) in shapes.iter().enumerate().filter(|(_, shape)| shape.entity.kind() == "curve") {
        let follows = index > first && first + sizes[first] == index && sizes[first] < MOST_IN_A_MESH;
        if !(follows && look_alike(&shapes[first], shape)) {
            first = index;
        }
        sizes[first] += 1;
    }
    sizes
}

fn look_alike(first: &DeclaredShape, second: &DeclaredShape) -> bool {
    let is_plain = |DeclaredShape { entity, appearance, .. }: &DeclaredShape| {
        let has_only_a_shape = entity.directive.parameters.iter().all(|it| SHAPE_PARAMETERS.contains(&&*it.name));
        has_only_a_shape && entity.inherited.attributes.is_empty() && appearance.area_light.is_none()
    };
    let same_material = match (first.appearance.material, second.appearance.material) {
        (MaterialChoice::Default, MaterialChoice::Default) => true,
        (MaterialChoice::Definition(first), MaterialChoice::Definition(second)) => first == second,
        (MaterialChoice::Named(first), MaterialChoice::Named(second)) => first.1 == second.1,
        _ => false,
    };
    let state = |DeclaredShape { entity, appearance, prototype }: &DeclaredShape| {
        (
            (entity.matrix(), entity.end_transform.clone()),
            *prototype,
            appearance.reversed,
            appearance.media.map(|media| media.1),
            entity.string("type").map(str::to_owned),
        )
    };
    same_material && state(first) == state(second) && is_plain(first) && is_plain(second)
}

/// pbrt turns `flat` and `cylinder` curves to face each ray, and a tube has the same outline from all sides.
fn is_tube(shape: &Entity) -> bool {
    shape.string("type") != Some("ribbon")
}

/// The mesh of these curves, and the index of each that is faulty, with the cause.
pub fn build(
    curves: &[DeclaredShape],
    version: Version,
    fineness: Fineness,
    budget: &Budget,
) -> Result<(TriangleMesh, Vec<(usize, String)>), ShapeFault> {
    let (mut all, mut faults) = (Vec::new(), Vec::new());
    for (index, curve) in curves.iter().enumerate() {
        match segments(&curve.entity) {
            Ok(segments) => all.extend(segments),
            Err(cause) => faults.push((index, cause)),
        }
    }
    let sizes = all.iter().map(|segment| segment.size(fineness));
    let [vertices, triangles] = sizes.fold([0, 0], |sum, size| [sum[0] + size[0], sum[1] + size[1]]);
    reserve_mesh([vertices, triangles], budget)?;
    let DeclaredShape { entity, appearance, .. } = &curves[0];
    let shape = match entity.string("type") {
        None | Some("flat") => StrandShape::Flat,
        Some("ribbon") => StrandShape::Ribbon,
        Some(_) => StrandShape::Round,
    };
    // pbrt has no light on a curve. One that is sampled here must lie where rays meet it.
    let is_dark = appearance.area_light.is_none();
    let mut mesh = TriangleMesh {
        strands: is_dark.then_some(Strands { shape, has_wide_berth: version == Version::V3 }),
        positions: Vec::with_capacity(vertices),
        normals: Vec::with_capacity(vertices),
        uvs: Vec::with_capacity(vertices),
        triangles: Vec::with_capacity(triangles),
        ..TriangleMesh::default()
    };
    all.iter().for_each(|segment| segment.append_to(&mut mesh, fineness));
    Ok((mesh, faults))
}

fn segments(curve: &Entity) -> Result<Vec<Segment>, String> {
    let controls = bezier_controls(curve)?;
    let normals: Vec<_> = curve.triples("N").iter().map(|normal| normal.normalize_or(Vec3::Z)).collect();
    if !is_tube(curve) && normals.len() != controls.len() + 1 {
        let (count, found) = (controls.len(), normals.len());
        return Err(format!("a ribbon of {count} segments needs {} normals in \"N\", not {found}", count + 1));
    }
    let [start, end] = ["width0", "width1"].map(|name| curve.float(name, curve.float("width", 1.0)).abs());
    let width_at = |joint: usize| start.lerp(end, joint as f32 / controls.len() as f32);
    let segment = |(index, &points): (usize, &[Vec3; 4])| Segment {
        points,
        widths: [width_at(index), width_at(index + 1)],
        normals: (!is_tube(curve)).then(|| [normals[index], normals[index + 1]]),
    };
    Ok(controls.iter().enumerate().map(segment).collect())
}

/// Each segment's control points as a cubic Bézier curve.
fn bezier_controls(curve: &Entity) -> Result<Vec<[Vec3; 4]>, String> {
    let degree = match curve.integer("degree", 3) {
        degree @ (2 | 3) => degree as usize,
        other => return Err(format!("a curve's \"degree\" is 2 or 3, not {other}")),
    };
    let (points, basis) = (curve.triples("P"), curve.string("basis").unwrap_or("bezier"));
    let step = match basis {
        "bezier" => degree,
        "bspline" => 1,
        other => return Err(format!("a curve's \"basis\" is \"bezier\" or \"bspline\", not \"{other}\"")),
    };
    if points.len() <= degree || !(points.len() - 1 - degree).is_multiple_of(step) {
        let (least, found) = (degree + 1, points.len());
        return Err(format!(
            "this curve needs {least} points in \"P\" and {step} for each further segment, not {found}"
        ));
    }
    let third = |from: Vec3, to: Vec3| from.lerp(to, 1.0 / 3.0);
    let raised = |a, b, c| [a, third(b, a), third(b, c), c];
    let convert = |p: &[Vec3]| match (basis, degree) {
        ("bezier", 3) => [p[0], p[1], p[2], p[3]],
        ("bezier", _) => raised(p[0], p[1], p[2]),
        (_, 2) => raised(p[0].midpoint(p[1]), p[1], p[1].midpoint(p[2])),
        _ => {
            let (near, far) = (third(p[1], p[2]), third(p[2], p[1]));
            [near.midpoint(third(p[1], p[0])), near, far, far.midpoint(third(p[2], p[3]))]
        }
    };
    Ok(points.windows(degree + 1).step_by(step).map(convert).collect())
}
