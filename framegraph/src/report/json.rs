//! The frame as JSON.

use serde_json::{Value, json};

use super::{CompiledFrame, Row};
use crate::compile::{Dependency, Subresources};

impl CompiledFrame {
    /// The frame as JSON: `passes` in the order in which they run, `resources`, and `transient_bytes`.
    pub fn to_json(&self) -> String {
        let passes: Vec<_> = self.rows().iter().map(|row| self.pass_json(row)).collect();
        let resources: Vec<_> = (0..self.frame.resources.len()).map(|index| self.resource_json(index)).collect();
        format!(
            "{:#}\n",
            json!({ "passes": passes, "resources": resources, "transient_bytes": self.plan.transient_bytes })
        )
    }

    fn pass_json(&self, row: &Row) -> Value {
        let pass = &self.frame.passes[row.pass];
        let part = |resource: u32, range: Subresources, details: [(&str, Value); 2]| {
            let mut part = json!({
                "resource": resource,
                "name": *self.frame.resources[resource as usize].name,
                "mips": [range.first_mip, range.first_mip + range.mip_count],
                "layers": [range.first_layer, range.first_layer + range.layer_count],
            });
            details.into_iter().for_each(|(key, value)| part[key] = value);
            part
        };
        let text = |value: &dyn std::fmt::Debug| Value::from(format!("{value:?}"));
        let accesses = (pass.accesses.iter()).map(|access| {
            part(access.resource, access.range, [("usage", text(&access.usage)), ("effect", text(&access.effect))])
        });
        let barriers = row.barriers.iter().map(|barrier| {
            let stages = json!([text(&barrier.from.stages), text(&barrier.to.stages)]);
            let layouts = json!(barrier.transition.map(|(old, new)| [text(&old), text(&new)]));
            part(barrier.resource, barrier.range, [("stages", stages), ("layouts", layouts)])
        });
        let waits = self.waits_for(row.pass).into_iter().map(|(earlier, reason)| {
            let (reason, resource) = match reason {
                Dependency::Contents(resource) => ("contents", Some(resource)),
                Dependency::Hazard(resource) => ("hazard", Some(resource)),
                Dependency::Explicit => ("after", None),
            };
            json!({ "id": earlier, "name": *self.frame.passes[earlier].name, "reason": reason, "resource": resource })
        });
        json!({
            "id": row.pass,
            "name": *pass.name,
            "kind": pass.kind,
            "culled": row.step.is_none(),
            "barriers": row.barriers.len(),
            "barrier_list": Value::from_iter(barriers),
            "waits_for": Value::from_iter(waits),
            "accesses": Value::from_iter(accesses),
        })
    }

    fn resource_json(&self, index: usize) -> Value {
        let (resource, placement) = (&self.frame.resources[index], self.plan.placements[index]);
        json!({
            "name": *resource.name,
            "kind": if resource.is_image { "image" } else { "buffer" },
            "transient": resource.transient.is_some(),
            "bytes": resource.transient.map(|footprint| footprint.size),
            "heap": placement.map(|placement| placement.heap),
            "offset": placement.map(|placement| placement.offset),
            "steps": self.plan.lifetimes[index].map(|life| [life.first, life.last]),
        })
    }
}
