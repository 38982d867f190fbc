//! Edits DXC's output, so that shaders need no Vulkan annotations.

use rustc_hash::FxHashMap;
use spirq::spirv::{Capability, Decoration, ImageFormat, Op};

use super::includes::Unit;

const HEADER_WORDS: usize = 5;

/// An instruction's length is a 16-bit count of words, so long source text is split into pieces of this many bytes.
const SOURCE_PIECE_BYTES: usize = 200_000;

/// The `Sampled` operand of an image type that is read and written with no sampler.
const STORAGE_IMAGE: u32 = 2;

struct Instruction {
    opcode: u32,
    operands: Vec<u32>,
}

impl Instruction {
    fn new(op: Op, operands: Vec<u32>) -> Self {
        Self { opcode: op as u32, operands }
    }

    fn is(&self, op: Op) -> bool {
        self.opcode == op as u32
    }

    fn text(&self, first_operand: usize) -> String {
        let bytes: &[u8] = bytemuck::cast_slice(&self.operands[first_operand..]);
        String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
    }
}

/// A SPIR-V module that DXC has validated.
pub(crate) struct Module {
    header: Vec<u32>,
    instructions: Vec<Instruction>,
}

impl Module {
    pub fn parse(words: &[u32]) -> Self {
        let (header, mut rest) = words.split_at(HEADER_WORDS);
        let mut instructions = Vec::new();
        while let Some(&first) = rest.first() {
            let (instruction, after) = rest.split_at((first >> 16) as usize);
            instructions.push(Instruction { opcode: first & 0xffff, operands: instruction[1..].to_vec() });
            rest = after;
        }
        Self { header: header.to_vec(), instructions }
    }

    pub fn words(&self) -> Vec<u32> {
        let mut words = self.header.clone();
        for Instruction { opcode, operands } in &self.instructions {
            words.push((operands.len() as u32 + 1) << 16 | opcode);
            words.extend(operands);
        }
        words
    }

    fn has(&self, op: Op) -> bool {
        self.instructions.iter().any(|instruction| instruction.is(op))
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.instructions
            .iter()
            .any(|instruction| instruction.is(Op::Capability) && instruction.operands == [capability as u32])
    }

    /// The text of each `op` that is an id followed by a string.
    fn strings(&self, op: Op) -> FxHashMap<u32, String> {
        let named = self.instructions.iter().filter(|instruction| instruction.is(op));
        named.map(|instruction| (instruction.operands[0], instruction.text(1))).collect()
    }

    /// Gives each resource the set and binding that `place` returns for its name.
    pub fn assign_bindings(&mut self, place: impl Fn(&str) -> Option<(u32, u32)>) {
        let names = self.strings(Op::Name);
        for instruction in self.instructions.iter_mut().filter(|instruction| instruction.is(Op::Decorate)) {
            if let [id, decoration, value] = &mut instruction.operands[..]
                && let Some((set, binding)) = names.get(id).and_then(|name| place(name))
            {
                if *decoration == Decoration::DescriptorSet as u32 {
                    *value = set;
                } else if *decoration == Decoration::Binding as u32 {
                    *value = binding;
                }
            }
        }
    }

    /// Lets each `RWTexture` take any format. DXC guesses a 32-bit one from the element type.
    pub fn clear_image_formats(&mut self) {
        use ImageFormat::*;
        let mut guesses = vec![Unknown, Rgba32f, Rgba32ui, Rgba32i, Rg32f, Rg32ui, Rg32i, R32f];
        // An atomic operation needs the format, and works only on the one that was guessed.
        if !self.has(Op::ImageTexelPointer) {
            guesses.extend([R32ui, R32i]);
        }
        let mut changed = false;
        for instruction in self.instructions.iter_mut().filter(|instruction| instruction.is(Op::TypeImage)) {
            if let [_, _, _, _, _, _, STORAGE_IMAGE, format, ..] = &mut instruction.operands[..]
                && guesses.iter().any(|&guess| guess as u32 == *format)
            {
                (*format, changed) = (Unknown as u32, true);
            }
        }
        self.merge_equal_image_types();
        for capability in [Capability::StorageImageReadWithoutFormat, Capability::StorageImageWriteWithoutFormat] {
            if changed && !self.has_capability(capability) {
                self.instructions.insert(0, Instruction::new(Op::Capability, vec![capability as u32]));
            }
        }
    }

    /// A module may not declare the same image type twice.
    fn merge_equal_image_types(&mut self) {
        let mut first_ids = FxHashMap::default();
        let mut replacements = FxHashMap::default();
        self.instructions.retain_mut(|instruction| {
            if instruction.is(Op::TypeImage) {
                let id = instruction.operands[0];
                let first = *first_ids.entry(instruction.operands[1..].to_vec()).or_insert(id);
                replacements.extend((first != id).then_some((id, first)));
                return first == id;
            }
            // After the types, a first operand is always an id, and is the result's type if there is a result.
            let uses = match instruction {
                _ if instruction.is(Op::TypePointer) => 2..3,
                _ if instruction.is(Op::TypeFunction) => 1..instruction.operands.len(),
                _ => 0..instruction.operands.len().min(1),
            };
            instruction.operands[uses].iter_mut().for_each(|id| *id = *replacements.get(id).unwrap_or(id));
            true
        });
        self.instructions
            .retain(|instruction| !(instruction.is(Op::Name) && replacements.contains_key(&instruction.operands[0])));
    }

    /// DXC may ask for ray queries in any shader that has an acceleration structure, though a device can lack them.
    pub fn drop_unused_ray_queries(&mut self) {
        if self.has_capability(Capability::RayTracingKHR) && !self.has(Op::TypeRayQueryKHR) {
            self.instructions.retain(|instruction| {
                let is_capability =
                    instruction.is(Op::Capability) && instruction.operands == [Capability::RayQueryKHR as u32];
                !(is_capability || instruction.is(Op::Extension) && instruction.text(0) == "SPV_KHR_ray_query")
            });
        }
    }

    /// Puts each file's text in the module, for debuggers. DXC would look for the files on disk, where many are not.
    pub fn embed_sources(&mut self, unit: &Unit) {
        let Some(position) = self.instructions.iter().position(|instruction| instruction.is(Op::Source)) else {
            return;
        };
        let language_and_version = self.instructions[position].operands[..2].to_vec();
        let names = self.strings(Op::String);
        self.instructions.retain(|instruction| !instruction.is(Op::Source) && !instruction.is(Op::SourceContinued));
        let mut sources = Vec::new();
        for file in &unit.files {
            let Some((&id, _)) = names.iter().find(|(_, name)| **name == file.name) else { continue };
            let (mut op, mut operands, mut rest) =
                (Op::Source, [&language_and_version[..], &[id]].concat(), &*file.text);
            while !rest.is_empty() {
                let (piece, after) = rest.split_at(rest.floor_char_boundary(SOURCE_PIECE_BYTES));
                // The conversion pads with zeros, so one more byte is enough to end the string.
                operands.extend(bytemuck::pod_collect_to_vec::<u8, u32>(&[piece.as_bytes(), &[0]].concat()));
                sources.push(Instruction::new(op, operands));
                (op, operands, rest) = (Op::SourceContinued, Vec::new(), after);
            }
        }
        let after_strings = self.instructions.iter().rposition(|instruction| instruction.is(Op::String));
        let position = after_strings.map_or(position, |last| last + 1);
        self.instructions.splice(position..position, sources);
    }
}
