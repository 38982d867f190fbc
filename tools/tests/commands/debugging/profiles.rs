//! What `profile` says beyond times.

use serde_json::json;

use crate::support::{Folder, assert_says};

/// The words of the first line that starts with `name`, from the line that holds `heading` on.
fn row<'a>(text: &'a str, heading: &str, name: &str) -> Vec<&'a str> {
    let lines = text.lines().skip_while(|line| !line.contains(heading));
    let mut rows = lines.map(|line| Vec::from_iter(line.split_whitespace()));
    rows.find(|words| words.first() == Some(&name)).unwrap_or_else(|| panic!("no {name} in:\n{text}"))
}

#[test]
fn a_profile_says_why_and_what_has_changed() {
    let folder = Folder::new();
    // All that the first release's traces hold of the GPU: a span for each frame, and one for each pass.
    let span = |name: &str, ms: f64| json!({ "ph": "X", "name": name, "pid": 1, "tid": 2, "ts": 0, "dur": 1e3 * ms });
    let events = [span("frame 4", 9000.0), span("tonemap", 3000.0), span("fog", 2000.0), span("fog", 4000.0)];
    folder.write("old.json", &json!({ "traceEvents": events, "displayTimeUnit": "ms" }).to_string());
    let said = folder.run("profile room.pbrt --mode path --frames 2 --against old.json -o first.json");

    let stages = said.lines().filter(|line| line.starts_with('['));
    let shares = stages.map(|line| line.rsplit(' ').next().unwrap().trim_end_matches('%').parse().unwrap());
    let shares: Vec<f64> = shares.collect();
    assert!(shares.is_sorted_by(|a, b| a >= b) && (shares.iter().sum::<f64>() - 100.0).abs() < 0.5, "{said}");
    assert_says(&said, "[sampling]");
    // It reads the sums, which are 32 x 24 x 16 bytes and outlast the frame.
    let summary = folder.json("first.json")["lucerna"]["passes"].take();
    let pass = |name: &str| summary.as_array().unwrap().iter().find(|pass| pass["name"] == name).unwrap();
    assert_eq!(row(&said, "dispatch", "mean")[..5], ["mean", "1", "32x24", "12.0", "KiB"]);
    assert_eq!((&pass("trace_paths")["closest_rays"], &pass("mean")["closest_rays"]), (&json!(32 * 24), &json!(0)));
    assert!(pass("finish_paths")["shadow_rays"].as_u64() > Some(0));

    assert_eq!(row(&said, "old ms", "fog"), ["fog", "6000.000", "0.000", "-6000.000", "-100.0%", "gone"]);
    assert_eq!(row(&said, "old ms", "tonemap")[1], "3000.000");
    assert_eq!(row(&said, "old ms", "mean").last(), Some(&"new"));

    let said = folder.run("profile room.pbrt --mode path --frames 1 --size 16x12 --against first.json");
    assert_says(&row(&said, "old ms", "trace_paths").join(" "), "rays 768 -> 192");
    assert_says(&folder.fail(1, "profile room.pbrt --against room.pbrt"), "room.pbrt is not a trace");
    assert_says(&folder.fail(1, "profile room.pbrt --against profile.json"), "choose another output");
}
