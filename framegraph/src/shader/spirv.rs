//! Edits DXC's output, so that shaders need no Vulkan annotations.

use rspirv::binary::{Assemble, Consumer, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionModel, ImageFormat, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::{self, DiskCache};
use super::dxc::CompiledShader;
use super::includes::Unit;
use super::printf::PrintSites;

/// An instruction's length is a 16-bit count of words, so long source text is split into pieces of this many bytes.
const SOURCE_PIECE_BYTES: usize = 200_000;

/// The `Sampled` operand of an image type that is read and written with no sampler.
const STORAGE_IMAGE: u32 = 2;

/// The instruction set of the compiler's own `printf`.
const PRINTF_SET: &str = "NonSemantic.DebugPrintf";

/// What the edits depend on, besides the module.
pub(crate) struct Edits<'a> {
    /// The name of each resource, with its descriptor set and binding number.
    pub places: Vec<(String, (u32, u32))>,
    /// The text to put in the module, for debuggers.
    pub sources: Option<&'a Unit>,
}

impl Edits<'_> {
    /// The edited module. Parsing all of one takes longer than reading a file, so the result is cached.
    pub fn apply(&self, compiled: &CompiledShader, cache: &DiskCache) -> Result<Vec<u32>, String> {
        // With this file in the key, no release takes another's edits for its own.
        let places = format!("{:?}", self.places);
        let texts = self.sources.iter().flat_map(|unit| &unit.files).map(|file| &*file.text);
        let parts = [include_str!("spirv.rs"), &compiled.key, &places].into_iter().chain(texts);
        let key = cache::key(parts.map(str::as_bytes));
        if let Some(bytes) = cache.load(&key) {
            return Ok(bytemuck::pod_collect_to_vec(&bytes));
        }

        let mut module = SpirvModule::parse(&compiled.words)?;
        module.check_tracing()?;
        module.assign_bindings(&self.places);
        module.clear_image_formats();
        module.merge_equal_image_types();
        module.spread_non_uniform();
        module.drop_unused_ray_queries();
        module.drop_printf_calls();
        if let Some(unit) = self.sources {
            module.embed_sources(unit);
        }
        let words = module.words();
        cache.store(&key, bytemuck::cast_slice(&words));
        Ok(words)
    }
}

/// What a module asks of the device. It reads no further than those, which come first.
pub(crate) fn capabilities(words: &[u32]) -> Vec<Capability> {
    let mut opening = SpirvModule { only_capabilities: true, ..Default::default() };
    let _stopped = parse_words(words, &mut opening);
    opening.capabilities().collect()
}

/// The format and the number of each call that the prelude of `printf` has marked.
pub(crate) fn print_sites(words: &[u32]) -> Result<PrintSites, String> {
    let module = SpirvModule::parse(words)?;
    let value_of = |id: &Operand| {
        let definition = module.instructions.iter().find(|instruction| instruction.result_id == id.id_ref_any());
        definition?.operands.first()
    };
    let mut sites = PrintSites::default();
    let set = module.printf_set();
    for call in module.instructions.iter().filter(|instruction| is_call_into(instruction, set)) {
        if let [_, _, format, number] = &call.operands[..]
            && let Some(Operand::LiteralString(format)) = value_of(format)
            && let Some(&Operand::LiteralBit32(number)) = value_of(number)
        {
            sites.insert(number, format.clone());
        }
    }
    Ok(sites)
}

fn is_call_into(instruction: &Instruction, set: Option<u32>) -> bool {
    instruction.class.opcode == Op::ExtInst && instruction.operands[0].id_ref_any() == set
}

/// The id that an instruction marks as differing between lanes, if it does that.
fn non_uniform_subject(instruction: &Instruction) -> Option<u32> {
    match (instruction.class.opcode, &instruction.operands[..]) {
        (Op::Decorate, [Operand::IdRef(id), Operand::Decoration(Decoration::NonUniform)]) => Some(*id),
        _ => None,
    }
}

/// A module that DXC has validated, with its instructions in their order.
#[derive(Default)]
struct SpirvModule {
    header: Option<ModuleHeader>,
    instructions: Vec<Instruction>,
    only_capabilities: bool,
}

impl Consumer for SpirvModule {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.header = Some(header);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        if self.only_capabilities && instruction.class.opcode != Op::Capability {
            return ParseAction::Stop;
        }
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

impl SpirvModule {
    fn parse(words: &[u32]) -> Result<Self, String> {
        let mut module = Self::default();
        parse_words(words, &mut module).map_err(|error| format!("its SPIR-V cannot be read: {error}"))?;
        Ok(module)
    }

    fn words(&self) -> Vec<u32> {
        let mut words = self.header.as_ref().map_or(Vec::new(), Assemble::assemble);
        self.instructions.iter().for_each(|instruction| instruction.assemble_into(&mut words));
        words
    }

    fn all(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.class.opcode == op)
    }

    fn all_mut(&mut self, op: Op) -> impl Iterator<Item = &mut Instruction> {
        self.instructions.iter_mut().filter(move |instruction| instruction.class.opcode == op)
    }

    fn has(&self, op: Op) -> bool {
        self.all(op).next().is_some()
    }

    fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.all(Op::Capability).map(|instruction| instruction.operands[0].unwrap_capability())
    }

    /// Pipelines allow no recursion, and no layer reports a ray that goes deeper. DXC inlines every call, so a trace lies
    /// in its entry point's own function.
    fn check_tracing(&self) -> Result<(), String> {
        let mut entry = None;
        for instruction in &self.instructions {
            if instruction.class.opcode == Op::Function {
                entry =
                    self.all(Op::EntryPoint).find(|it| Some(it.operands[1].unwrap_id_ref()) == instruction.result_id);
            } else if let (Op::TraceRayKHR, Some(entry)) = (instruction.class.opcode, entry)
                && entry.operands[0].unwrap_execution_model() != ExecutionModel::RayGenerationKHR
            {
                let name = entry.operands[2].unwrap_literal_string();
                return Err(format!("`{name}` calls TraceRay, which only a ray-generation shader may"));
            }
        }
        Ok(())
    }

    fn assign_bindings(&mut self, places: &[(String, (u32, u32))]) {
        let place_of = |name: &Instruction| {
            let (_, place) = places.iter().find(|(known, _)| known == name.operands[1].unwrap_literal_string())?;
            Some((name.operands[0].unwrap_id_ref(), *place))
        };
        let places: FxHashMap<_, _> = self.all(Op::Name).filter_map(place_of).collect();
        for instruction in self.all_mut(Op::Decorate) {
            if let [Operand::IdRef(id), Operand::Decoration(decoration), Operand::LiteralBit32(value)] =
                &mut instruction.operands[..]
                && let Some(&(set, binding)) = places.get(id)
            {
                match decoration {
                    Decoration::DescriptorSet => *value = set,
                    Decoration::Binding => *value = binding,
                    _ => {}
                }
            }
        }
    }

    /// Lets each `RWTexture` take any format. DXC guesses a 32-bit one from the element type.
    fn clear_image_formats(&mut self) {
        use ImageFormat::*;
        let mut guesses = vec![Unknown, Rgba32f, Rgba32ui, Rgba32i, Rg32f, Rg32ui, Rg32i, R32f];
        // An atomic operation needs the format, and works only on the one that was guessed.
        if !self.has(Op::ImageTexelPointer) {
            guesses.extend([R32ui, R32i]);
        }
        let mut changed = false;
        for instruction in self.all_mut(Op::TypeImage) {
            if let [_, _, _, _, _, Operand::LiteralBit32(STORAGE_IMAGE), Operand::ImageFormat(format), ..] =
                &mut instruction.operands[..]
                && guesses.contains(format)
            {
                (*format, changed) = (Unknown, true);
            }
        }
        for capability in [Capability::StorageImageReadWithoutFormat, Capability::StorageImageWriteWithoutFormat] {
            if changed && self.capabilities().all(|known| known != capability) {
                self.instructions.insert(0, Instruction::new(Op::Capability, None, None, vec![capability.into()]));
            }
        }
    }

    /// A module may not declare the same image type twice.
    fn merge_equal_image_types(&mut self) {
        let mut replacements = FxHashMap::default();
        for image in self.all(Op::TypeImage) {
            let first = self.all(Op::TypeImage).find(|first| first.operands == image.operands).unwrap_or(image);
            replacements.extend(image.result_id.zip(first.result_id).filter(|(id, first)| id != first));
        }
        self.instructions.retain(|instruction| {
            let is_name = instruction.class.opcode == Op::Name;
            let subject = if is_name { instruction.operands[0].id_ref_any() } else { instruction.result_id };
            subject.is_none_or(|id| !replacements.contains_key(&id))
        });
        for Instruction { result_type, operands, .. } in &mut self.instructions {
            for id in result_type.iter_mut().chain(operands.iter_mut().filter_map(Operand::id_ref_any_mut)) {
                *id = *replacements.get(id).unwrap_or(id);
            }
        }
    }

    /// Marks each resource that comes from a `NonUniformResourceIndex`. DXC loses the mark when the resource is copied to a
    /// local, and AMD's GPUs then give all lanes the first one's texture.
    fn spread_non_uniform(&mut self) {
        const CARRIERS: [Op; 5] = [Op::CopyObject, Op::AccessChain, Op::Load, Op::SampledImage, Op::Image];
        let Some(first_mark) = self.instructions.iter().position(|it| non_uniform_subject(it).is_some()) else {
            return;
        };
        let mut marked: FxHashSet<u32> = self.instructions.iter().filter_map(non_uniform_subject).collect();
        let mut marks = Vec::new();
        // Each value is defined before it is used, so one sweep is enough.
        for instruction in self.instructions.iter().filter(|instruction| CARRIERS.contains(&instruction.class.opcode)) {
            let inherits = instruction.operands.iter().filter_map(Operand::id_ref_any).any(|id| marked.contains(&id));
            if let Some(id) = instruction.result_id.filter(|&id| inherits && marked.insert(id)) {
                marks.push(Instruction::new(
                    Op::Decorate,
                    None,
                    None,
                    vec![Operand::IdRef(id), Decoration::NonUniform.into()],
                ));
            }
        }
        self.instructions.splice(first_mark..first_mark, marks);
    }

    /// DXC may ask for ray queries in any shader that has an acceleration structure, though a device can lack them.
    fn drop_unused_ray_queries(&mut self) {
        if self.capabilities().any(|known| known == Capability::RayTracingKHR) && !self.has(Op::TypeRayQueryKHR) {
            self.instructions.retain(|instruction| match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::Capability, [Operand::Capability(Capability::RayQueryKHR)]) => false,
                (Op::Extension, [Operand::LiteralString(name)]) => name != "SPV_KHR_ray_query",
                _ => true,
            });
        }
    }

    fn printf_set(&self) -> Option<u32> {
        self.all(Op::ExtInstImport).find(|import| import.operands[0].unwrap_literal_string() == PRINTF_SET)?.result_id
    }

    /// They only mark where the shader writes to its log, so no layer or debugger should print them.
    fn drop_printf_calls(&mut self) {
        let set = self.printf_set();
        self.instructions.retain(|instruction| !is_call_into(instruction, set));
    }

    /// Puts each file's text in the module, for debuggers. DXC would look for the files on disk, where many are not.
    fn embed_sources(&mut self, unit: &Unit) {
        let Some(source) = self.all(Op::Source).next() else { return };
        let language_and_version = &source.operands[..2];
        let mut sources = Vec::new();
        for file in &unit.files {
            let name = self.all(Op::String).find(|name| name.operands[0].unwrap_literal_string() == file.name);
            let Some(id) = name.and_then(|name| name.result_id) else { continue };
            let (mut op, mut operands) = (Op::Source, [language_and_version, &[Operand::IdRef(id)]].concat());
            let mut rest = &*file.text;
            while !rest.is_empty() {
                let (piece, after) = rest.split_at(rest.floor_char_boundary(SOURCE_PIECE_BYTES));
                operands.push(piece.into());
                sources.push(Instruction::new(op, None, None, operands));
                (op, operands, rest) = (Op::SourceContinued, Vec::new(), after);
            }
        }
        self.instructions.retain(|instruction| !matches!(instruction.class.opcode, Op::Source | Op::SourceContinued));
        if let Some(last) = self.instructions.iter().rposition(|instruction| instruction.class.opcode == Op::String) {
            self.instructions.splice(last + 1..last + 1, sources);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ShaderSources;
    use crate::shader::dxc::{CompileTarget, compile};

    #[test]
    fn a_texture_that_was_copied_to_a_local_is_still_sampled_as_non_uniform() {
        let shader = "Texture2D<float4> textures[]; SamplerState samplers[]; RWStructuredBuffer<float4> seen;
            float4 look(uint image_index, uint filter_index, bool is_sharp) {
                Texture2D<float4> image = textures[NonUniformResourceIndex(image_index)];
                SamplerState filter = samplers[NonUniformResourceIndex(filter_index)];
                if (is_sharp) return image.SampleGrad(filter, 0.5, 0.1, 0.2);
                return image.SampleLevel(filter, 0.5, 1);
            }
            [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) { seen[i] = look(i, i / 2, i & 1); }";
        let sources = ShaderSources::new().file("look.hlsl", shader);
        let unit = Unit::gather(&sources, "look.hlsl", &Default::default(), &mut Default::default()).unwrap();
        let target = CompileTarget { profile: "cs_6_6", entry: "main", has_vulkan_1_3: true, debug: false };
        let compiled = compile("look.hlsl", &unit, target, &DiskCache::none()).unwrap();
        let edited = Edits { places: Vec::new(), sources: None }.apply(&compiled, &DiskCache::none()).unwrap();

        let module = SpirvModule::parse(&edited).unwrap();
        let marked = Vec::from_iter(module.instructions.iter().filter_map(non_uniform_subject));
        let sampled = Vec::from_iter(module.all(Op::ImageSampleExplicitLod).map(|it| it.operands[0].unwrap_id_ref()));
        assert!(sampled.len() == 2 && sampled.iter().all(|id| marked.contains(id)), "{sampled:?} of {marked:?}");
    }
}
