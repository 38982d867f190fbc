//! `lucerna graph`, `profile` and `capture`.

use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, assert_says, printed};

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item["name"] == name);
    found.unwrap_or_else(|| panic!("nothing is called {name}"))
}

#[test]
fn graph_shows_the_culled_passes_and_memory_near_its_peak() {
    let folder = Folder::new();
    for mode in ["hybrid", "path"] {
        folder.run(&format!("graph room.pbrt --validate --mode {mode} --size 160x90 -o {mode}.json"));
        let json = folder.json(&format!("{mode}.json"));
        let tonemap = named(&json["passes"], "tonemap");
        assert!(tonemap["culled"] == false && tonemap["barriers"].as_u64() > Some(0));
        let [unaliased, allocated, peak] =
            ["unaliased", "allocated", "peak_live"].map(|key| json["transient_bytes"][key].as_f64().unwrap());
        assert!(peak <= allocated && allocated <= 1.1 * peak && allocated < unaliased, "{}", json["transient_bytes"]);
    }
    assert_eq!(named(&folder.json("path.json")["passes"], "first_hit")["culled"], true);
    assert_says(&folder.run("graph room.pbrt --validate --mode path"), "first_hit (culled)</text>");
    assert_says(&folder.run("graph room.pbrt --validate --mode path --format dot --first-frame"), "upload vertices");
}

#[cfg(unix)]
#[test]
fn names_of_files_and_materials_stay_text_in_shaders() {
    let folder = Folder::new();
    let name = "*/ #error \\n <b>";
    let ball = format!(r#"MakeNamedMaterial "{name}" "string type" "diffuse" NamedMaterial "{name}" Shape "sphere""#);
    folder.write("named.pbrt", &(folder.read("room.pbrt") + &ball));
    // A shader's own name reaches the compiler, in a `#line` directive.
    let shader = "a\"\n#error \".hlsl";
    folder.write(shader, &folder.read("swap.hlsl"));
    for mode in ["hybrid", "path"] {
        let mut graph = folder.command(&format!("graph named.pbrt --mode {mode} -o graph.json --post"));
        printed(0, graph.arg(shader).output().unwrap());
        assert_eq!(named(&folder.json("graph.json")["passes"], shader.trim_end_matches(".hlsl"))["culled"], false);
    }
}

#[test]
fn profile_prints_each_pass_and_writes_a_trace_whose_spans_nest() {
    let folder = Folder::new();
    let table = folder.run("profile room.pbrt --validate --mode path --frames 4 -o trace.json");
    let line = table.lines().find(|line| line.starts_with("tonemap ")).expect(&table);
    let times: Vec<f64> = line.split_whitespace().skip(1).take(4).map(|time| time.parse().unwrap()).collect();
    assert!(times[0] > 0.0 && times[1] >= times[0] && times[3] >= times[2], "{line}");
    assert_says(&table, "GPU memory: ");

    let trace = folder.json("trace.json");
    let spans: Vec<_> = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").collect();
    assert_eq!(spans.iter().filter(|span| span["name"] == "tonemap").count(), 2 * 4, "on both tracks, in each frame");
    let ends = |span: &Value| {
        let [start, length] = ["ts", "dur"].map(|key| (span[key].as_f64().unwrap() * 1e3).round() as i64);
        (start, start + length)
    };
    for (a, b) in spans.iter().flat_map(|a| spans.iter().filter(|b| b["tid"] == a["tid"]).map(|b| (ends(a), ends(b)))) {
        assert!(!(a.0 < b.0 && b.0 < a.1 && a.1 < b.1), "{a:?} and {b:?} cross");
    }
}

#[test]
fn capture_says_how_to_install_renderdoc_where_there_is_none() {
    let folder = Folder::new();
    let mut command = folder.command("capture room.pbrt");
    // The loader then looks for RenderDoc's layer in an empty folder alone.
    for variable in ["VK_IMPLICIT_LAYER_PATH", "XDG_DATA_DIRS", "XDG_DATA_HOME"] {
        command.env(variable, folder.path(""));
    }
    let text = printed(1, command.output().unwrap());
    assert_says(&text, "RenderDoc was not found");
    assert_says(&text, "https://renderdoc.org");
    assert_eq!(folder.list(""), ["room.pbrt", "swap.hlsl"]);
}

#[test]
#[ignore = "needs RenderDoc: tools/test runs it"]
fn with_renderdoc_a_capture_replays_and_has_its_passes_resources_and_sources_by_name() {
    let folder = Folder::new();
    let shader = "#include \"lib/view.hlsl\"\nRWTexture2D<float4> target;\n// Paints it.\n[numthreads(8, 8, 1)] \
                  void main(uint2 p : SV_DispatchThreadID) { target[p] = float4(1, 2, 3, view.frame + 1); }";
    folder.write("paint.hlsl", shader);
    let said = folder.run("capture room.pbrt --tracer pipeline --post paint.hlsl --frames 4 -o frame.rdc");

    // The command that was printed, if the driver needs one, with a script in the place of RenderDoc's window.
    let command = said.lines().find(|line| line.contains("qrenderdoc ")).unwrap_or("qrenderdoc frame.rdc");
    let command = command.replace("qrenderdoc ", "/usr/bin/python3 \"$0\" ") + " post_paint";
    let mut replay = Command::new("sh");
    replay.args(["-c", &command, concat!(env!("CARGO_MANIFEST_DIR"), "/tests/commands/replay.py")]);
    replay.current_dir(folder.path(""));
    let output = replay.output().unwrap();
    let found: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", printed(0, output.clone())));

    // Whether this RenderDoc hides ray tracing or not, the user is told which frame they have.
    let resources = found["resources"].as_array().unwrap();
    let tracer = if resources.contains(&"shader binding table".into()) { "pipeline" } else { "compute" };
    assert_eq!(said.contains("uses the `compute` tracer"), tracer == "compute", "{said}");
    folder.run(&format!("graph room.pbrt --tracer {tracer} --post paint.hlsl -o graph.json"));
    let graph = folder.json("graph.json");
    let names = |passes: &Value| {
        Vec::from_iter(
            passes.as_array().unwrap().iter().filter(|pass| pass["culled"] != true).map(|pass| pass["name"].clone()),
        )
    };
    assert_eq!(names(&found["passes"]), names(&graph["passes"]));
    for name in ["depth", "base_color", "display", "post_paint", "instances"] {
        assert!(resources.contains(&name.into()), "no resource is called {name}");
    }

    let source = |pass: &str, file: &str| {
        let sources = named(&found["passes"], pass)["sources"].as_object().unwrap();
        sources.iter().find(|(path, _)| path.ends_with(file)).and_then(|(_, text)| text.as_str()).unwrap_or_default()
    };
    assert_eq!(source("paint", "paint.hlsl"), shader);
    assert_says(source("gbuffer", "lib/view.hlsl"), "ConstantBuffer<View> view;");
    assert_eq!(found["texel"], serde_json::json!([1.0, 2.0, 3.0, 4.0]));
}
