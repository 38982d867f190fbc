//! The frame as a Graphviz graph.

use super::{CompiledFrame, printable};
use crate::compile::Effect;
use crate::format_bytes;

fn escaped(text: &str) -> String {
    // Graphviz also expands entities in a label.
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

impl CompiledFrame {
    /// The frame in Graphviz's DOT language: a box for each pass, and an ellipse for each version of a resource.
    pub fn to_dot(&self) -> String {
        let mut lines = vec!["digraph frame {".to_owned(), "rankdir=LR; node [fontname=\"sans-serif\"];".to_owned()];
        // The node of each resource's newest version.
        let mut newest: Vec<Option<String>> = vec![None; self.frame.resources.len()];
        for row in self.rows() {
            let (index, pass) = (row.pass, &self.frame.passes[row.pass]);
            let (note, style) = match row.step {
                Some(_) => (format!("{} barriers", row.barriers.len()), "filled"),
                None => ("culled".to_owned(), "dashed"),
            };
            lines.push(format!("pass{index} [shape=box, style={style}, label=\"{}\\n{note}\"];", escaped(&pass.name)));
            for access in pass.accesses.iter().filter(|access| access.effect != Effect::Overwrite) {
                let resource = access.resource as usize;
                if newest[resource].is_none() && access.effect.reads() {
                    lines.push(self.resource_node(newest[resource].insert(format!("resource{resource}")), resource));
                }
                lines.extend(newest[resource].iter().map(|node| format!("{node} -> pass{index};")));
            }
            for resource in
                pass.accesses.iter().filter(|access| access.effect.writes()).map(|access| access.resource as usize)
            {
                let node = format!("resource{resource}_{index}");
                lines.extend([self.resource_node(&node, resource), format!("pass{index} -> {node};")]);
                newest[resource] = Some(node);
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
