//! The tables of a profile: where the time goes, and why.

use lucerna_framegraph::{FrameTimings, format_bytes};

use super::summary::{PassSummary, by_stage, spread, total_ms};
use super::table::{TextTable, format_count};

fn milliseconds(times: [f64; 2]) -> [String; 2] {
    times.map(|time| format!("{time:.3}"))
}

/// Each pass under its stage, and then the whole frame.
pub(super) fn times(passes: &[PassSummary], frames: &[FrameTimings]) -> TextTable {
    let mut table = TextTable::new(&["pass", "GPU ms", "p99", "CPU ms", "p99", "share"]);
    let mut add = |name: String, [gpu, gpu_p99]: [String; 2], [cpu, cpu_p99]: [String; 2], share: String| {
        table.add([name, gpu, gpu_p99, cpu, cpu_p99, share]);
    };
    let all_ms = total_ms(passes).max(f64::MIN_POSITIVE);
    let share = |ms: f64| format!("{:.1}%", 100.0 * ms / all_ms);
    let blank = <[String; 2]>::default;
    for stage in by_stage(passes) {
        let stage_ms = total_ms(stage.iter().copied());
        add(String::new(), blank(), blank(), String::new());
        add(format!("[{}]", stage[0].stage), [format!("{stage_ms:.3}"), String::new()], blank(), share(stage_ms));
        for pass in stage {
            add(pass.name.clone(), milliseconds(pass.gpu_ms), milliseconds(pass.cpu_ms), share(pass.ms_per_frame));
        }
    }
    let over_frames = |time: fn(&FrameTimings) -> f64| milliseconds(spread(frames.iter().map(time)));
    let cpu = over_frames(|frame| frame.declare_ms + frame.plan_ms + frame.record_ms);
    add(String::new(), blank(), blank(), String::new());
    add("frame".into(), over_frames(|frame| frame.gpu_ms), cpu, String::new());
    add("  update and declare".into(), blank(), over_frames(|frame| frame.declare_ms), String::new());
    add("  check and plan".into(), blank(), over_frames(|frame| frame.plan_ms), String::new());
    add("  record and submit".into(), blank(), over_frames(|frame| frame.record_ms), String::new());
    table
}

/// What each pass does, in the same order. A column that nothing fills is left out.
pub(super) fn work(passes: &[PassSummary]) -> TextTable {
    let headings =
        ["pass", "runs", "dispatch", "read", "written", "live", "rays", "steps/ray", "registers", "spills", "scratch"];
    let mut table = TextTable::new(&headings);
    let unless_zero = |count: u64, format: fn(u64) -> String| if count == 0 { String::new() } else { format(count) };
    for pass in by_stage(passes).into_iter().flatten().filter(|pass| pass.runs > 0) {
        let steps = pass.nodes_visited + pass.leaves_tested;
        table.add([
            pass.name.clone(),
            pass.runs.to_string(),
            pass.dispatch.clone(),
            unless_zero(pass.bytes_read, format_bytes),
            unless_zero(pass.bytes_written, format_bytes),
            format_bytes(pass.live_bytes),
            unless_zero(pass.rays(), format_count),
            if steps == 0 { String::new() } else { format!("{:.1}", steps as f64 / pass.rays() as f64) },
            pass.registers.map(format_count).unwrap_or_default(),
            pass.spills.map(format_count).unwrap_or_default(),
            pass.scratch_bytes.map(format_bytes).unwrap_or_default(),
        ]);
    }
    let sum = |figure: fn(&PassSummary) -> u64| passes.iter().map(figure).sum();
    let [read, written] = [sum(|pass| pass.bytes_read), sum(|pass| pass.bytes_written)].map(format_bytes);
    let (blank, rays) = (String::new, unless_zero(sum(PassSummary::rays), format_count));
    table.add([]);
    table.add(["all passes".into(), blank(), blank(), read, written, blank(), rays]);
    table
}
