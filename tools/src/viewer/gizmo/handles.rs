//! Where the gizmo's handles lie on the screen, and how they look.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::{Affine3A, Vec3};

use super::grip::HandleMotion;
use crate::ui::projector::Projector;

/// The gizmo's radius, and the sizes of its parts, in points.
const RADIUS: f32 = 80.0;
const KNOB: f32 = 6.0;
const STROKE: f32 = 2.5;
/// An axis that looks shorter than this points at the camera, and cannot be dragged along.
const SHORTEST_AXIS: f32 = 14.0;
const RING_SEGMENTS: u32 = 48;
const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(245, 85, 95), Color32::from_rgb(130, 215, 60), Color32::from_rgb(70, 150, 255)];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::viewer) enum GizmoMode {
    #[default]
    Move,
    Turn,
    Scale,
}

pub(super) struct GizmoHandle {
    pub motion: HandleMotion,
    pub color: Color32,
    /// One point for a knob, two for an axis, and many for a ring.
    points: Vec<Pos2>,
}

/// Moving and turning follow the world's axes, and scaling the entity's own, so that it does not shear.
pub(super) fn handles(mode: GizmoMode, projector: &Projector, pivot: Vec3, transform: Affine3A) -> Vec<GizmoHandle> {
    let Some(centre) = projector.point(pivot) else { return Vec::new() };
    let Some(rim) = HandleMotion::across_view(projector, pivot, centre + vec2(RADIUS, 0.0)) else { return Vec::new() };
    let reach = rim.distance(pivot);
    let mut handles = Vec::new();
    for (axis, color) in Vec3::AXES.into_iter().zip(AXIS_COLORS) {
        let (motion, points) = match mode {
            GizmoMode::Move => (HandleMotion::Along(axis), vec![pivot, pivot + reach * axis]),
            GizmoMode::Turn => (HandleMotion::Around(axis), ring(pivot, axis, reach)),
            GizmoMode::Scale => {
                let own = transform.transform_vector3(axis).normalize_or(axis);
                (HandleMotion::Stretch(own), vec![pivot, pivot + reach * own])
            }
        };
        let points: Option<Vec<_>> = points.into_iter().map(|point| projector.point(point)).collect();
        let is_usable = |points: &Vec<Pos2>| points.len() > 2 || points[0].distance(points[1]) > SHORTEST_AXIS;
        handles.extend(points.filter(is_usable).map(|points| GizmoHandle { motion, color, points }));
    }
    let whole = match mode {
        GizmoMode::Move => Some(HandleMotion::Across),
        GizmoMode::Turn => None,
        GizmoMode::Scale => Some(HandleMotion::Grow),
    };
    handles.extend(whole.map(|motion| GizmoHandle { motion, color: Color32::from_gray(215), points: vec![centre] }));
    handles
}

fn ring(centre: Vec3, axis: Vec3, radius: f32) -> Vec<Vec3> {
    let spoke = radius * axis.any_orthonormal_vector();
    (0..=RING_SEGMENTS).map(|step| centre + spoke.rotate_axis(axis, TAU * step as f32 / RING_SEGMENTS as f32)).collect()
}

impl GizmoHandle {
    /// It is negative inside the knob, which so wins over the axes that meet there.
    pub fn distance_to(&self, at: Pos2) -> f32 {
        let to_segment = |ends: &[Pos2]| {
            let along = ends[1] - ends[0];
            let share = ((at - ends[0]).dot(along) / along.length_sq()).clamp(0.0, 1.0);
            at.distance(ends[0] + share * along)
        };
        match self.points[..] {
            [knob] => at.distance(knob) - 1.5 * KNOB,
            _ => self.points.windows(2).map(to_segment).fold(f32::INFINITY, f32::min),
        }
    }

    pub fn paint(&self, painter: &Painter, color: Color32) {
        let outline = Stroke::new(1.0, Color32::from_black_alpha(180));
        let end = self.points[self.points.len() - 1];
        painter.line(self.points.clone(), Stroke::new(STROKE + 2.0, Color32::from_black_alpha(90)));
        painter.line(self.points.clone(), Stroke::new(STROKE, color));
        match self.motion {
            HandleMotion::Along(_) => {
                let ahead = KNOB * (end - self.points[0]).normalized();
                let corners = vec![end + 1.5 * ahead, end - ahead - ahead.rot90(), end - ahead + ahead.rot90()];
                painter.add(Shape::convex_polygon(corners, color, outline));
            }
            HandleMotion::Stretch(_) | HandleMotion::Grow => {
                let square = Rect::from_center_size(end, egui::Vec2::splat(2.0 * KNOB));
                painter.rect(square, 1.0, color, outline, egui::StrokeKind::Outside);
            }
            HandleMotion::Across => _ = painter.circle(end, KNOB, color, outline),
            HandleMotion::Around(_) => {}
        }
    }
}
