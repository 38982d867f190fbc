//! The frame as JSON, DOT and SVG.

use lucerna_framegraph::CompiledFrame;
use lucerna_framegraph::compile::{Dependency, Schedule, compile, random};
use serde_json::Value;

/// A name that a scene could give to a mesh or a texture.
const HOSTILE: &str = "<b>\"é\" & \\n];\u{1}\n";

fn compiled() -> CompiledFrame {
    let mut frame = random::frame(3, 20);
    frame.passes.iter_mut().for_each(|pass| pass.name = HOSTILE.into());
    frame.resources.iter_mut().for_each(|resource| resource.name = HOSTILE.into());
    CompiledFrame { plan: compile(&frame, Schedule::default(), u64::MAX).unwrap(), frame }
}

#[test]
fn json_has_each_pass_and_the_memory() {
    let compiled = compiled();
    let json: Value = serde_json::from_str(&compiled.to_json()).unwrap();
    let passes = json["passes"].as_array().unwrap();
    assert!(passes.len() == 20 && passes.iter().all(|pass| pass["name"] == HOSTILE));
    let ran: Vec<_> =
        passes.iter().filter(|pass| pass["culled"] == false).map(|pass| pass["barriers"].as_u64().unwrap()).collect();
    assert!(ran.len() < 20);
    assert_eq!(
        ran,
        Vec::from_iter(compiled.plan.steps.iter().map(|step| compiled.plan.barriers_before(step).len() as u64))
    );
    let [unaliased, allocated, peak] =
        ["unaliased", "allocated", "peak_live"].map(|key| json["transient_bytes"][key].as_u64().unwrap());
    assert!(unaliased > allocated && allocated >= peak && peak > 0);
}

#[test]
fn names_stay_text_in_svg() {
    let svg = compiled().to_svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().all(|node| !node.has_tag_name("b")));
    let texts: Vec<_> =
        document.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text()).collect();
    assert!(texts.iter().filter(|text| text.starts_with("<b>\"é\" & \\n];")).count() > 20);
    assert!(
        texts.iter().any(|text| text.ends_with("(culled)"))
            && texts.iter().any(|text| text.starts_with("Transient memory"))
    );
}

#[test]
fn names_stay_text_in_dot() {
    let dot = compiled().to_dot();
    for line in dot.lines().filter(|line| line.contains("label=")) {
        let bare = line.replace("\\\\", "").replace("\\\"", "");
        let [before, _, after] = bare.split('"').collect::<Vec<_>>()[..] else { panic!("{line} is not one string") };
        assert!(before.ends_with("label=") && after == "];", "{line}");
    }
    assert_eq!(dot.matches("shape=box").count(), 20);
    assert!(dot.contains("culled") && dot.contains(" -> pass"));
}

#[test]
fn reports_show_the_edges_that_the_plan_was_made_from() {
    let compiled = compiled();
    let (json, dot): (Value, _) = (serde_json::from_str(&compiled.to_json()).unwrap(), compiled.to_dot());
    let edges = compiled.plan.dependencies.raw_edges();
    assert!(edges.len() > 20);
    for edge in edges {
        let (earlier, later) = (edge.source().index(), edge.target().index());
        let (reason, arrow) = match edge.weight {
            Dependency::Contents(resource) => ("contents", format!("resource{resource}_{earlier} -> pass{later};")),
            _ => ("hazard", format!("pass{earlier} -> pass{later} [style=dotted];")),
        };
        let pass = json["passes"].as_array().unwrap().iter().find(|pass| pass["id"] == later).unwrap();
        let waits = pass["waits_for"].as_array().unwrap();
        assert!(waits.iter().any(|wait| wait["id"] == earlier && wait["reason"] == reason), "{pass}");
        assert!(dot.contains(&arrow), "{arrow}");
    }
}
