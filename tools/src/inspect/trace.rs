//! Writes and reads frames in the Trace Event format, which Perfetto and Chrome's `about:tracing` open.

use lucerna_framegraph::{CompiledFrame, FrameTimings, PassTiming};
use serde_json::{Value, json};

const CPU_TRACK: u32 = 1;
const GPU_TRACK: u32 = 2;

/// The key of what is said about the frame besides its times, which trace viewers pass over.
const SUMMARY: &str = "lucerna";

/// One measured frame.
pub(crate) struct Sample {
    /// When its submit returned, on the CPU's clock.
    pub submitted_ms: f64,
    /// A time on that clock by which it had finished.
    pub finished_by_ms: f64,
    pub timings: FrameTimings,
}

/// Lines the two clocks up so that the frame that waited least starts on the GPU as it is submitted.
fn gpu_to_cpu(samples: &[Sample]) -> f64 {
    samples.iter().map(|sample| sample.submitted_ms - sample.timings.gpu_start_ms).fold(f64::MIN, f64::max)
}

/// How much too early that can put the GPU's track: any later, and a frame would end after it was seen to.
pub(super) fn most_lead_ms(samples: &[Sample]) -> f64 {
    let offset = gpu_to_cpu(samples);
    let slack =
        |sample: &Sample| sample.finished_by_ms - (sample.timings.gpu_start_ms + sample.timings.gpu_ms + offset);
    samples.iter().map(slack).fold(f64::MAX, f64::min).max(0.0)
}

/// A track for the CPU and one for the GPU, and a counter of live transient memory in frames shaped like `compiled`.
pub(super) fn to_json(samples: &[Sample], compiled: &CompiledFrame, summary: Value) -> Value {
    let label = |kind: &str, track: u32, name: &str| json!({ "ph": "M", "name": kind, "pid": 1, "tid": track, "args": { "name": name } });
    let mut events = vec![
        label("process_name", CPU_TRACK, "Lucerna"),
        label("thread_name", CPU_TRACK, "CPU"),
        label("thread_name", GPU_TRACK, "GPU"),
    ];
    let live_bytes: Vec<_> = (0..compiled.plan.steps.len()).map(|step| compiled.live_bytes(step)).collect();
    let gpu_to_cpu = gpu_to_cpu(samples);

    for Sample { submitted_ms, timings, .. } in samples {
        let frame = format!("frame {}", timings.frame);
        let recording = submitted_ms - timings.record_ms;
        let declaring = recording - timings.plan_ms - timings.declare_ms;
        let stages = [
            ("update and declare", timings.declare_ms),
            ("check and plan", timings.plan_ms),
            ("record and submit", timings.record_ms),
        ];
        let gpu_start = timings.gpu_start_ms + gpu_to_cpu;
        let passes = |time: fn(&PassTiming) -> f64| timings.passes.iter().map(move |pass| (&*pass.name, time(pass)));

        events.extend(spans(CPU_TRACK, declaring, [(&*frame, submitted_ms - declaring)]));
        events.extend(spans(CPU_TRACK, declaring, stages));
        events.extend(spans(CPU_TRACK, recording, passes(|pass| pass.cpu_ms)));
        events.extend(spans(GPU_TRACK, gpu_start, [(&*frame, timings.gpu_ms)]));
        let on_gpu = spans(GPU_TRACK, gpu_start, passes(|pass| pass.gpu_ms));
        let counts = on_gpu.iter().zip(&live_bytes).filter(|_| on_gpu.len() == live_bytes.len());
        events.extend(counts.map(|(span, bytes)| json!({ "ph": "C", "name": "transient", "pid": 1, "ts": span["ts"], "args": { "bytes": bytes } })));
        events.extend(on_gpu);
    }
    json!({ "traceEvents": events, "displayTimeUnit": "ms", SUMMARY: summary })
}

/// The GPU's times in a trace that [`to_json`] made, and its summary. Release 0.1.0 wrote none, which gives null.
pub(super) fn from_json(trace: &Value) -> Option<(Vec<FrameTimings>, &Value)> {
    let events = trace["traceEvents"].as_array()?;
    let mut frames: Vec<FrameTimings> = Vec::new();
    for span in events.iter().filter(|event| event["ph"] == "X" && event["tid"] == GPU_TRACK) {
        let (name, gpu_ms) = (span["name"].as_str()?, span["dur"].as_f64()? / 1e3);
        // Each frame's span comes before those of its passes.
        match name.strip_prefix("frame ").and_then(|number| number.parse().ok()) {
            Some(frame) => frames.push(FrameTimings { frame, gpu_ms, ..FrameTimings::default() }),
            None => frames.last_mut()?.passes.push(PassTiming { name: name.into(), gpu_ms, cpu_ms: 0.0 }),
        }
    }
    (!frames.is_empty()).then_some((frames, &trace[SUMMARY]))
}

/// Spans of the given names and lengths, one after another. Their ends are rounded to whole nanoseconds, so that they nest.
fn spans<'a>(track: u32, start_ms: f64, lengths_ms: impl IntoIterator<Item = (&'a str, f64)>) -> Vec<Value> {
    let nanoseconds = |ms: f64| (ms * 1e6).round();
    let mut now = start_ms;
    let span = |(name, length): (&str, f64)| {
        let (start, end) = (nanoseconds(now), nanoseconds(now + length));
        now += length;
        json!({ "ph": "X", "name": name, "pid": 1, "tid": track, "ts": start / 1e3, "dur": (end - start) / 1e3 })
    };
    lengths_ms.into_iter().map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_frame_bounds_the_lead() {
        let sample = |submitted_ms, gpu_start_ms| Sample {
            submitted_ms,
            finished_by_ms: 10.0,
            timings: FrameTimings { gpu_start_ms, gpu_ms: 4.0, ..FrameTimings::default() },
        };
        assert_eq!(most_lead_ms(&[sample(1.0, 101.0), sample(2.0, 105.0)]), 1.0);
    }
}
