//! pbrt's grids, clouds and NanoVDB files, and what glows in them.

use std::sync::Arc;

use glam::{Vec3, uvec3, vec3};
use lucerna_content::{Density, Error, Medium, MediumField, Scene, VoxelGrid};

use crate::support::*;

/// A sphere that holds a medium with these parameters, which is defined on line 2.
fn load(folder: &Folder, parameters: &str) -> Result<Scene, Error> {
    let medium = format!(r#"Translate 1 0 0 MakeNamedMedium "m" "string type" {parameters}"#);
    folder.load(format!("Film \"rgb\" WorldBegin\n{medium}\nMediumInterface \"m\" \"\" Shape \"sphere\""))
}

fn medium(folder: &Folder, parameters: &str) -> (Medium, Arc<MediumField>) {
    let scene = load(folder, parameters).unwrap();
    assert_eq!(scene.unsupported, []);
    let medium = object(&scene).media.clone().unwrap().inside;
    (medium.clone(), medium.field.unwrap())
}

fn density(field: &MediumField) -> &VoxelGrid {
    let Density::Grid(grid) = &field.density else { panic!("not a grid") };
    grid
}

/// The value of the grid's point that lies at a place in the world.
fn value_at(grid: &VoxelGrid, position: Vec3, channel: u32) -> f32 {
    let point = grid.placement().world_to_grid.transform_point3(position);
    assert_near(point, point.round());
    grid.at(point.round().as_uvec3(), channel)
}

#[test]
fn a_grid_has_its_values_at_the_centres_of_its_cells_and_zeros_around_them() {
    let text =
        r#""uniformgrid" "integer nx" 2 "integer nz" 2 "point3 p1" [4 2 2] "float density" [1 2 3 -4] "float scale" 3"#;
    let (medium, field) = medium(&Folder::new(), text);
    assert_eq!((medium.sigma_a, medium.sigma_s, field.radiance), (Vec3::splat(3.0), Vec3::splat(3.0), Vec3::ZERO));
    let places = [(2.0, 0.5), (4.0, 0.5), (2.0, 1.5), (4.0, 1.5), (0.0, 0.5)];
    assert_eq!(places.map(|(x, z)| value_at(density(&field), vec3(x, 1.0, z), 0)), [1.0, 2.0, 3.0, 0.0, 0.0]);
}

#[test]
fn only_bricks_that_hold_something_are_kept() {
    let cells = |index: usize| if index == 35 { "7 " } else { "0 " };
    let text = format!(r#""uniformgrid" "integer nx" 80 "float density" [{}]"#, String::from_iter((0..80).map(cells)));
    let (_, field) = medium(&Folder::new(), &text);
    assert_eq!(density(&field).values().len(), VoxelGrid::BRICK_POINTS as usize);
    assert_eq!(density(&field).at(uvec3(36, 1, 1), 0), 7.0);
}

#[test]
fn an_rgb_grid_scatters_by_1_unless_it_says_otherwise() {
    let (_, field) = medium(&Folder::new(), r#""rgbgrid" "rgb sigma_a" [1 2 3] "rgb Le" [4 5 6] "float Lescale" 2"#);
    let centre = vec3(1.5, 0.5, 0.5);
    assert_eq!(
        [0, 1, 2, 3, 4, 5].map(|channel| value_at(density(&field), centre, channel)),
        [1.0, 2.0, 3.0, 1.0, 1.0, 1.0]
    );
    assert_eq!(value_at(field.glow.as_ref().unwrap(), centre, 1), 5.0);
    assert!((field.radiance.x - 2.0 * 106.857).abs() < 0.01);
}

#[test]
fn a_temperature_glows_as_a_black_body_that_peaks_at_1() {
    let text = r#""uniformgrid" "float density" 1 "float temperature" 3 "float temperatureoffset" 1 "float temperaturescale" 2600"#;
    let (_, field) = medium(&Folder::new(), text);
    let heat = field.heat.as_ref().unwrap();
    assert_eq!(heat.range, [1.0 + 100.0 / 2600.0, 3.0]);
    // At 5200 K the peak is where the eye is keenest, so nearly all of the observer's integral is left.
    let hottest = *heat.colors.last().unwrap();
    assert!((104.0..106.9).contains(&lucerna_content::luminance(hottest)) && hottest.x > hottest.z, "{hottest}");
    assert!(heat.colors[0].max_element() < 1e-20);
}

#[test]
fn an_even_medium_has_a_field_only_if_it_glows() {
    let (_, field) = medium(&Folder::new(), r#""homogeneous" "rgb Le" [1 2 3] "float Lescale" 2"#);
    assert!(matches!(field.density, Density::Even) && field.radiance == vec3(2.0, 4.0, 6.0));
    let scene = load(&Folder::new(), r#""homogeneous""#).unwrap();
    assert!(object(&scene).media.as_ref().unwrap().inside.field.is_none());
}

#[test]
fn nanovdb_grids_are_found_by_name_and_placed_by_their_own_transform() {
    for codec in [0, 1] {
        let grids = [("temperature", nanovdb::grid(900.0)), ("smoke", nanovdb::grid(0.25))];
        let folder = Folder::new().with("a.nvdb", nanovdb::file(&grids, codec));
        let (_, field) = medium(&folder, r#""nanovdb" "string filename" "a.nvdb" "string gridname" "smoke""#);
        let at = |index: [f32; 3]| value_at(density(&field), Vec3::from(index) / 2.0 + 11.0 * Vec3::X, 0);
        let indices = [[-7.0, 2.0, 3.0], [-1.0, 7.0, 7.0], [-3.0, 8.0, 0.0], [0.0, 2.0, 3.0], [-3.0, 16.0, 0.0]];
        assert_eq!(indices.map(at), [123.0, 777.0, 0.25, 0.0, 0.0]);
        assert_eq!(field.heat.as_ref().unwrap().range, [100.0, 900.0]);
    }
}

#[test]
fn faults_name_their_line_and_cause() {
    let sound = nanovdb::file(&[("density", nanovdb::grid(1.0))], 0);
    let folder = Folder::new().with("short.nvdb", &sound[..5000]).with("a.nvdb", &sound).with("a.vdb", " BDV");
    for (parameters, cause) in [
        (r#""uniformgrid" "integer nx" 3 "float density" [1 2]"#, "3x1x1 cells need 3 values, not 2"),
        (r#""uniformgrid""#, "needs a \"float density\""),
        (r#""uniformgrid" "float density" 1 "point3 p1" [1 0 1]"#, "is flat"),
        (r#""uniformgrid" "float density" 1 "float temperature" 900 "rgb Le" [1 1 1]"#, "not both"),
        (r#""rgbgrid""#, "needs an \"rgb sigma_a\""),
        (r#""nanovdb" "string filename" "short.nvdb""#, "cut short"),
        (r#""nanovdb" "string filename" "a.vdb""#, "nanovdb_convert"),
        (r#""nanovdb" "string filename" "a.nvdb" "string gridname" "fog""#, "no grid is named \"fog\""),
    ] {
        let error = load(&folder, parameters).unwrap_err().to_string();
        assert!(error.contains("scene.pbrt:2") && error.contains(cause), "{error}");
    }
    let folder = folder.with("blosc.nvdb", nanovdb::file(&[("density", nanovdb::grid(1.0))], 2));
    let scene = load(&folder, r#""nanovdb" "string filename" "blosc.nvdb""#).unwrap();
    assert!(scene.unsupported[0].feature.contains("Blosc"));
}
