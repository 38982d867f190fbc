//! Plans of random frames, against a model that shares no code with the compiler and simply tries every pair.

use ash::vk::{AccessFlags2 as Memory, ImageLayout, PipelineStageFlags2 as Stage};
use lucerna_framegraph::compile::*;

const SEEDS: u64 = 150;

/// Random frames, each in its declared order, shuffled, without aliasing, and in small heaps.
fn cases() -> impl Iterator<Item = (FrameOutline, Plan, String)> {
    (0..SEEDS).flat_map(|seed| {
        let shuffled = Schedule { shuffle: Some(seed), ..Default::default() };
        let apart = Schedule { no_aliasing: true, ..shuffled };
        [(Schedule::default(), u64::MAX), (shuffled, u64::MAX), (apart, 40 << 20), (shuffled, 40 << 20)].map(
            |(schedule, heap)| {
                let frame = random::frame(seed, 2 + seed as usize % 60);
                let plan = compile(&frame, schedule, heap).unwrap();
                assert!(plan.heaps.iter().all(|made| made.size <= heap));
                (frame, plan, format!("seed {seed}, {schedule:?}, heaps of {heap}"))
            },
        )
    })
}

fn covers(range: Subresources, (mip, layer): (u32, u32)) -> bool {
    (range.first_mip..range.first_mip + range.mip_count).contains(&mip)
        && (range.first_layer..range.first_layer + range.layer_count).contains(&layer)
}

fn touching(pass: &PassNode, resource: u32, part: (u32, u32)) -> Option<&Access> {
    pass.accesses.iter().find(|access| access.resource == resource && covers(access.range, part))
}

/// The stages, the decisive memory access and the layout of a use, from the Vulkan specification.
fn needs(kind: PassKind, access: &Access) -> (Stage, Memory, ImageLayout) {
    let shader = match kind {
        PassKind::Raster => Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER,
        PassKind::RayTracing => Stage::RAY_TRACING_SHADER_KHR,
        _ => Stage::COMPUTE_SHADER,
    };
    match access.usage {
        Usage::Sampled => (shader, Memory::SHADER_SAMPLED_READ, ImageLayout::READ_ONLY_OPTIMAL),
        Usage::StorageRead => (shader, Memory::SHADER_STORAGE_READ, ImageLayout::GENERAL),
        Usage::Uniform => (shader, Memory::UNIFORM_READ, ImageLayout::GENERAL),
        Usage::Storage => (shader, Memory::SHADER_STORAGE_WRITE, ImageLayout::GENERAL),
        Usage::Indirect => (Stage::DRAW_INDIRECT, Memory::INDIRECT_COMMAND_READ, ImageLayout::GENERAL),
        Usage::Color => {
            (Stage::COLOR_ATTACHMENT_OUTPUT, Memory::COLOR_ATTACHMENT_WRITE, ImageLayout::ATTACHMENT_OPTIMAL)
        }
        Usage::TransferRead => (Stage::ALL_TRANSFER, Memory::TRANSFER_READ, ImageLayout::TRANSFER_SRC_OPTIMAL),
        Usage::TransferWrite => (Stage::ALL_TRANSFER, Memory::TRANSFER_WRITE, ImageLayout::TRANSFER_DST_OPTIMAL),
        other => panic!("random frames have no {other:?}"),
    }
}

fn share_memory(frame: &FrameOutline, plan: &Plan, a: u32, b: u32) -> bool {
    let bytes = |resource: u32| {
        let (place, footprint) =
            plan.placements[resource as usize].zip(frame.resources[resource as usize].transient)?;
        Some((place.heap, place.offset, place.offset + footprint.size))
    };
    bytes(a).zip(bytes(b)).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.2 && b.1 < a.2)
}

/// Each use by a pass that runs, as its step, the kind of its pass, and the access.
fn uses<'a>(frame: &'a FrameOutline, plan: &Plan) -> Vec<(usize, PassKind, &'a Access)> {
    let passes = plan.steps.iter().map(|step| &frame.passes[step.pass]).enumerate();
    passes.flat_map(|(step, pass)| pass.accesses.iter().map(move |access| (step, pass.kind, access))).collect()
}

/// Whether the barriers that `counts` accepts make a chain from one use to a later one, and make a write visible.
fn is_guarded(
    plan: &Plan,
    earlier: (usize, PassKind, &Access),
    later: (usize, PassKind, &Access),
    counts: impl Fn(&Barrier) -> bool,
) -> bool {
    let ((source, written, _), (target, wanted, _)) = (needs(earlier.1, earlier.2), needs(later.1, later.2));
    let (mut waiting, mut is_available, mut is_visible) = (Stage::NONE, false, false);
    for step in &plan.steps[earlier.0 + 1..=later.0] {
        let (chained, was_available) = (waiting, is_available);
        for barrier in plan.barriers_before(step).iter().filter(|barrier| counts(barrier)) {
            if barrier.from.stages.contains(source) || barrier.from.stages.intersects(chained) {
                let flushes =
                    was_available || barrier.from.stages.contains(source) && barrier.from.access.contains(written);
                waiting |= barrier.to.stages;
                is_available |= flushes;
                is_visible |= flushes && barrier.to.stages.contains(target) && barrier.to.access.contains(wanted);
            }
        }
    }
    waiting.contains(target) && (is_visible || !earlier.2.effect.writes())
}

#[test]
fn culling_keeps_exactly_what_the_outputs_need() {
    let mut culled = 0;
    for (frame, plan, case) in cases() {
        let outlives =
            |access: &Access| access.effect.writes() && frame.resources[access.resource as usize].transient.is_none();
        let mut needed: Vec<_> = (0..frame.passes.len())
            .filter(|&pass| frame.passes[pass].is_output || frame.passes[pass].accesses.iter().any(outlives))
            .collect();
        let mut next = 0;
        while let Some(&reader) = needed.get(next) {
            for access in frame.passes[reader].accesses.iter().filter(|access| access.effect != Effect::Overwrite) {
                for part in access.range.each() {
                    let writes = |&pass: &usize| {
                        touching(&frame.passes[pass], access.resource, part).is_some_and(|other| other.effect.writes())
                    };
                    let writer = (0..reader).rfind(writes).filter(|writer| !needed.contains(writer));
                    needed.extend(writer);
                }
            }
            next += 1;
        }
        let mut ran: Vec<_> = plan.steps.iter().map(|step| step.pass).collect();
        ran.sort_unstable();
        needed.sort_unstable();
        assert_eq!(ran, needed, "{case}");
        culled += frame.passes.len() - ran.len();
    }
    assert!(culled > 1000, "only {culled} passes were culled");
}

#[test]
fn each_hazard_keeps_its_order_and_has_a_barrier() {
    let (mut hazards, mut reordered) = (0, 0);
    for (frame, plan, case) in cases() {
        reordered += usize::from(!plan.steps.is_sorted_by_key(|step| step.pass));
        let uses = uses(&frame, &plan);
        for (&earlier, &later) in uses
            .iter()
            .flat_map(|earlier| uses.iter().filter(|later| earlier.0 < later.0).map(move |later| (earlier, later)))
        {
            let (a, b) = (earlier.2, later.2);
            if a.resource != b.resource {
                continue;
            }
            let changes_layout =
                frame.resources[a.resource as usize].is_image && needs(earlier.1, a).2 != needs(later.1, b).2;
            let writes = a.effect.writes() || b.effect.writes();
            for part in a.range.each().filter(|&part| covers(b.range, part) && (writes || changes_layout)) {
                assert!(
                    !writes || plan.steps[earlier.0].pass < plan.steps[later.0].pass,
                    "{case}: {earlier:?}, {later:?} swapped"
                );
                let is_about_it = |barrier: &Barrier| barrier.resource == a.resource && covers(barrier.range, part);
                assert!(is_guarded(&plan, earlier, later, is_about_it), "{case}: {earlier:?}, then {later:?}");
                hazards += 1;
            }
        }
    }
    assert!(hazards > 10_000 && reordered > 100, "only {hazards} hazards and {reordered} new orders");
}

#[test]
fn each_image_is_in_the_layout_that_its_use_needs() {
    for (frame, plan, case) in cases() {
        for (resource, node) in (0..).zip(&frame.resources).filter(|(_, node)| node.is_image) {
            for part in node.whole.each() {
                let mut layout = if node.transient.is_some() { ImageLayout::UNDEFINED } else { ImageLayout::GENERAL };
                let apply = |layout: ImageLayout, barriers: &[Barrier]| {
                    let about_it =
                        barriers.iter().filter(|barrier| barrier.resource == resource && covers(barrier.range, part));
                    about_it.filter_map(|barrier| barrier.transition).fold(layout, |layout, (old, new)| {
                        assert_eq!(old, layout, "{case}");
                        new
                    })
                };
                for step in &plan.steps {
                    layout = apply(layout, plan.barriers_before(step));
                    let pass = &frame.passes[step.pass];
                    assert!(
                        touching(pass, resource, part).is_none_or(|access| needs(pass.kind, access).2 == layout),
                        "{case}"
                    );
                }
                assert!(
                    node.transient.is_some() || apply(layout, plan.closing_barriers()) == ImageLayout::GENERAL,
                    "{case}"
                );
            }
        }
    }
}

#[test]
fn resources_that_share_memory_are_never_live_together_and_have_a_barrier_between() {
    let mut handovers = 0;
    for (frame, plan, case) in cases() {
        let uses = uses(&frame, &plan);
        let steps_of = |resource| uses.iter().filter(move |used| used.2.resource == resource).map(|used| used.0);
        for &earlier in &uses {
            let a = earlier.2.resource;
            if let Some(footprint) = frame.resources[a as usize].transient {
                let place = plan.placements[a as usize].unwrap();
                assert!(
                    place.offset % footprint.alignment == 0
                        && place.offset + footprint.size <= plan.heaps[place.heap].size,
                    "{case}"
                );
            }
            for &later in uses.iter().filter(|later| later.0 >= earlier.0 && later.2.resource != a) {
                let b = later.2.resource;
                if share_memory(&frame, &plan, a, b) {
                    assert!(
                        !case.contains("no_aliasing: true") && steps_of(a).max() < steps_of(b).min(),
                        "{case}: {a} and {b}"
                    );
                    let is_in_that_memory = |barrier: &Barrier| share_memory(&frame, &plan, barrier.resource, a);
                    assert!(
                        is_guarded(&plan, earlier, later, is_in_that_memory),
                        "{case}: {earlier:?}, then {later:?}"
                    );
                    handovers += 1;
                }
            }
        }
    }
    assert!(handovers > 1000, "only {handovers} pairs share memory");
}

#[test]
fn the_median_frame_allocates_within_a_tenth_of_its_peak() {
    for pass_count in [30, 100, 1000] {
        let mut ratios = Vec::from_iter((0..21).map(|seed| {
            let frame = random::frame(seed, pass_count);
            let plan = compile(&frame, Schedule::default(), u64::MAX).unwrap();
            let mut live = vec![0; plan.steps.len()];
            let uses = uses(&frame, &plan);
            for (resource, node) in (0..).zip(&frame.resources) {
                let steps = || uses.iter().filter(|used| used.2.resource == resource).map(|used| used.0);
                if let (Some(footprint), Some(first), Some(last)) = (node.transient, steps().min(), steps().max()) {
                    live[first..=last].iter_mut().for_each(|bytes| *bytes += footprint.size);
                }
            }
            let peak = live.into_iter().max().unwrap();
            assert_eq!(plan.transient_bytes.peak_live, peak);
            plan.heaps.iter().map(|heap| heap.size).sum::<u64>() as f64 / peak as f64
        }));
        ratios.sort_by(f64::total_cmp);
        assert!(ratios[10] <= 1.1, "{pass_count} passes: {ratios:?}");
    }
}

#[test]
fn reads_of_one_write_share_one_barrier() {
    let access = |usage, effect| vec![Access { resource: 0, range: Subresources::all(4, 2), usage, effect }];
    let pass =
        |accesses| PassNode { name: "pass".into(), kind: PassKind::Compute, accesses, after: vec![], is_output: true };
    let read = pass(access(Usage::Sampled, Effect::Read));
    let frame = FrameOutline {
        passes: vec![pass(access(Usage::Storage, Effect::Write)), read.clone(), read],
        resources: vec![ResourceNode {
            resting_layout: ImageLayout::GENERAL,
            name: "image".into(),
            is_image: true,
            whole: Subresources::all(4, 2),
            transient: None,
        }],
    };
    let plan = compile(&frame, Schedule::default(), u64::MAX).unwrap();
    assert_eq!(Vec::from_iter(plan.steps.iter().map(|step| plan.barriers_before(step).len())), [0, 1, 0]);
}
