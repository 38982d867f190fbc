//! `--show`, repeated and for buffers.

use super::channels;
use crate::support::{Folder, assert_says};

#[test]
fn each_show_is_a_layer_of_the_exr() {
    let folder = Folder::new();
    folder.run("render room.pbrt --spp 1 --show albedo --show normal:channel=y --layers normal -o a.exr");
    let channels = channels(&folder, "a.exr");
    let names = Vec::from_iter(channels.keys().map(String::as_str)).join(" ");
    assert_eq!(names, "B G R albedo.A albedo.B albedo.G albedo.R normal.X normal.Y normal.Z normal:channel=g.R");
    assert_eq!((&channels["G"], &channels["normal.Y"]), (&channels["albedo.G"], &channels["normal:channel=g.R"]));
    assert_eq!((channels["G"].last(), channels["normal.Y"].last()), (Some(&0.5), Some(&1.0)), "the floor");
    assert_says(&folder.fail(2, "render room.pbrt --show albedo --show meter -o b.exr"), "`meter` is 64x64");
}

#[test]
fn a_buffer_is_written_or_printed_by_its_fields() {
    let folder = Folder::new();
    folder.run("render room.pbrt --spp 1 --show vertices -o a.csv");
    let table = folder.read("a.csv");
    assert!(table.starts_with("row,position.x,position.y,position.z,"), "{table}");
    assert_says(&table, ",0.0,1.2,0.5,");

    let printed = folder.run("render room.pbrt --spp 1 --show vertices:rows=1..3 -o a.png");
    let rows = Vec::from_iter(printed.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(",")));
    assert_eq!(rows[1..3], Vec::from_iter(table.lines())[2..4]);
    assert_says(&printed, "These are rows 1..3 of");
}
