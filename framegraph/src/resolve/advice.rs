//! What to do about a binding that is wrong. The author of a lone shader can change only its HLSL.

use crate::declare::bindings::Bound;
use crate::declare::pass::ShaderWork;
use crate::error::suggestion;
use crate::shader::reflect::{Slot, SlotKind};

/// The whole explanation of a slot that nothing fills.
pub(super) fn unbound(work: &ShaderWork, slot: &Slot) -> String {
    let uniforms = work.named.iter().filter(|(_, bound)| matches!(bound, Bound::Constants(_))).map(|(name, _)| name);
    let offered = work.bags.iter().flat_map(|bag| bag.0.named.keys()).chain(uniforms).map(|name| &**name);
    let nearest = suggestion(&slot.name, offered);
    let problem = if work.is_lone { unbound_in_hlsl(slot, nearest) } else { unbound_in_rust(work, slot, nearest) };
    format!("{} uses the {} `{}`, but {problem}", work.file, slot.type_name(), slot.name)
}

fn unbound_in_rust(work: &ShaderWork, slot: &Slot, nearest: String) -> String {
    let hint = match &slot.kind {
        SlotKind::Constants(_) if work.constants.is_none() => "; add `.constants(..)`".to_owned(),
        _ if !nearest.is_empty() => nearest,
        SlotKind::Constants(_) => format!("; `constants` fills one buffer, so add `.uniform(\"{}\", ..)`", slot.name),
        _ => format!("; add `.{}(\"{}\", ..)`", if slot.writable { "write" } else { "read" }, slot.name),
    };
    format!("nothing is bound to it{hint}")
}

fn unbound_in_hlsl(slot: &Slot, nearest: String) -> String {
    match slot.kind {
        SlotKind::Constants(_) => {
            "it has another already; put all of its settings in one `cbuffer`, and mark other globals `static`".into()
        }
        SlotKind::Structure => "it cannot be given one; include \"lib/trace.hlsl\", and call `trace_closest`".into(),
        _ => format!(
            "no earlier pass makes anything of that name{nearest}\nTo have one of its own, declare it as an RW{}",
            slot.type_name()
        ),
    }
}

/// The end of a sentence about an image with several layers that is declared with one.
pub(super) fn one_layer(work: &ShaderWork) -> &'static str {
    if work.is_lone { "declare a Texture2DArray" } else { "bind `layer(i)`" }
}

/// The whole explanation of a struct that is laid out wrongly, given a table of both layouts.
pub(super) fn other_layout(work: &ShaderWork, slot: &Slot, table: &str) -> String {
    let name = &slot.name;
    if work.is_lone {
        format!("`{name}` is declared with another layout than it has; each struct is in \"gpu/NAME.hlsl\":{table}")
    } else {
        format!("the layout of `{name}` differs between Rust and HLSL:{table}")
    }
}
