//! The frame as a Graphviz graph.

use std::collections::BTreeSet;

use super::{CompiledFrame, printable};
use crate::compile::Dependency;
use crate::format_bytes;

fn escaped(text: &str) -> String {
    // Graphviz also expands entities in a label.
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

impl CompiledFrame {
    /// The frame in Graphviz's DOT language: a box for each pass, and an ellipse for each version of a resource.
    /// A dotted arrow orders two passes between which no contents flow.
    pub fn to_dot(&self) -> String {
        let mut lines = vec!["digraph frame {".to_owned(), "rankdir=LR; node [fontname=\"sans-serif\"];".to_owned()];
        let mut inputs = BTreeSet::new();
        for row in self.rows() {
            let (index, pass) = (row.pass, &self.frame.passes[row.pass]);
            let (note, style) = match row.step {
                Some(_) => (format!("{} barriers", row.barriers.len()), "filled"),
                None => ("culled".to_owned(), "dashed"),
            };
            lines.push(format!("pass{index} [shape=box, style={style}, label=\"{}\\n{note}\"];", escaped(&pass.name)));
            let waits = self.waits_for(index);
            lines.extend(waits.iter().map(|&(earlier, reason)| match reason {
                Dependency::Contents(resource) => format!("resource{resource}_{earlier} -> pass{index};"),
                _ => format!("pass{earlier} -> pass{index} [style=dotted];"),
            }));
            for access in &pass.accesses {
                let resource = access.resource as usize;
                let has_source = waits.iter().any(|(_, reason)| *reason == Dependency::Contents(access.resource));
                if access.effect.reads() && !has_source {
                    let node = format!("resource{resource}");
                    lines.extend(inputs.insert(resource).then(|| self.resource_node(&node, resource)));
                    lines.push(format!("{node} -> pass{index};"));
                }
                if access.effect.writes() {
                    let node = format!("resource{resource}_{index}");
                    lines.extend([self.resource_node(&node, resource), format!("pass{index} -> {node};")]);
                }
            }
        }
        lines.join("\n    ") + "\n}\n"
    }

    fn resource_node(&self, node: &str, resource: usize) -> String {
        let resource = &self.frame.resources[resource];
        let note = resource.transient.map_or_else(|| "kept".to_owned(), |footprint| format_bytes(footprint.size));
        format!("{node} [label=\"{}\\n{note}\"];", escaped(&resource.name))
    }
}
