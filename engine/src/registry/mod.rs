//! Registered types: the materials, lights and shapes that are each one `gpu_struct!` and one HLSL file.
//!
//! A [`Registry`] holds the values of one kind, in a packed array for each type, and tells shaders which types are in
//! use. For the kind `shape` and a type `Blob`, they get:
//!
//! | | |
//! |---|---|
//! | `#include "generated/shapes.hlsl"` | Includes `gpu/Blob.hlsl` and then the type's own file |
//! | `SHAPE_TYPES` | Expands to `SHAPE_TYPE(id, Blob, Blob_shapes)`, with the type's id and the name of its array |
//! | `SHAPE_TYPE_COUNT` | How many types are in use |
//!
//! The kind's library defines `SHAPE_TYPE` anew for each thing that it does with all types. A type's functions are
//! overloads that take its struct:
//!
//! ```hlsl
//! #include "generated/shapes.hlsl"
//!
//! #define SHAPE_TYPE(ID, Type, values) StructuredBuffer<Type> values;
//! SHAPE_TYPES
//! #undef SHAPE_TYPE
//!
//! float shape_area(uint type, uint index) {
//! #define SHAPE_TYPE(ID, Type, values) if (type == ID) return shape_area(values[index]);
//!     SHAPE_TYPES
//! #undef SHAPE_TYPE
//!     return 0;
//! }
//! ```
//!
//! The generated file only includes others. A shader therefore does without bounds checks while all types are stock
//! ones, and has them as soon as one type's file is not.

mod value;

use std::collections::BTreeMap;

use lucerna_framegraph::{Bindings, Error, Graph};

use self::value::AnyArray;
pub use self::value::{RegisteredType, RegisteredValue};

/// Where a [`Registry`] keeps a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ValueSlot {
    /// The [`id`](RegisteredType::id) of its type.
    pub type_id: u32,
    /// Its index in that type's array.
    pub index: u32,
}

struct TypeArray {
    of: RegisteredType,
    /// What shaders call the array.
    name: String,
    values: Box<dyn AnyArray>,
    count: u32,
}

/// The values of all types of one kind. A type is registered by its first value.
pub struct Registry {
    kind: &'static str,
    /// By type id, so that a shader's text does not depend on which type came first.
    arrays: BTreeMap<u32, TypeArray>,
    /// Two types that shaders could not tell apart.
    clash: Option<[RegisteredType; 2]>,
    /// The include and the defines. Absent after a type comes into use or goes out of it.
    dispatch: Option<Bindings>,
}

impl Registry {
    /// An empty registry. `kind` is a singular noun in lower case, from which the names in HLSL are made.
    pub fn new(kind: &'static str) -> Self {
        Self { kind, arrays: BTreeMap::new(), clash: None, dispatch: None }
    }

    /// Stores a value in the array of its type.
    pub fn insert(&mut self, value: &RegisteredValue) -> ValueSlot {
        let of = value.registered_type();
        let array = self.arrays.entry(of.id()).or_insert_with(|| {
            let name = format!("{}_{}s", of.name(), self.kind);
            TypeArray { of, values: of.new_array(&name), name, count: 0 }
        });
        if array.count == 0 {
            self.dispatch = None;
        }
        if array.of != of {
            self.clash = Some([array.of, of]);
        }
        array.count += 1;
        ValueSlot { type_id: of.id(), index: array.values.insert(value.bytes()) }
    }

    /// Puts `value` in the place of the one at `slot`, and returns where it is. The slot stays if the type does.
    pub fn replace(&mut self, slot: ValueSlot, value: &RegisteredValue) -> ValueSlot {
        if let Some(array) = self.arrays.get_mut(&slot.type_id).filter(|array| array.of == value.registered_type()) {
            array.values.set(slot.index, value.bytes());
            return slot;
        }
        self.remove(slot);
        self.insert(value)
    }

    /// Frees a slot that [`insert`](Self::insert) gave. One whose type is not registered is ignored.
    pub fn remove(&mut self, slot: ValueSlot) {
        let Some(array) = self.arrays.get_mut(&slot.type_id) else { return };
        array.values.remove(slot.index);
        array.count -= 1;
        if array.count == 0 {
            self.dispatch = None;
        }
    }

    /// The types that have a value.
    pub fn types(&self) -> impl Iterator<Item = RegisteredType> {
        self.in_use().map(|array| array.of)
    }

    /// Sends any changes, and adds the arrays, the generated include and the defines to `bindings`.
    pub fn upload(&mut self, graph: &mut Graph, mut bindings: Bindings) -> Bindings {
        if let Some([first, second]) = self.clash {
            let (first_path, second_path) = (first.rust_name(), second.rust_name());
            let problem = format!("shaders cannot tell `{first_path}` from `{second_path}`; rename one of them");
            graph.fail(Error::Resource { resource: format!("{} type {}", self.kind, first.name()), problem });
        }
        for array in self.arrays.values_mut().filter(|array| array.count > 0) {
            bindings = bindings.read(&array.name, &array.values.upload(graph));
        }
        let dispatch = self.dispatch.take().unwrap_or_else(|| self.generate_dispatch());
        bindings.bind(self.dispatch.insert(dispatch))
    }

    /// What a macro such as `SHAPE_TYPES` expands to, for those of the types in use that are `wanted`.
    pub fn type_list(&self, wanted: impl Fn(RegisteredType) -> bool) -> String {
        let prefix = self.kind.to_uppercase();
        let entry =
            |TypeArray { of, name, .. }: &TypeArray| format!("{prefix}_TYPE({}u, {}, {name}) ", of.id(), of.name());
        self.in_use().filter(|array| wanted(array.of)).map(entry).collect()
    }

    fn in_use(&self) -> impl Iterator<Item = &TypeArray> {
        self.arrays.values().filter(|array| array.count > 0)
    }

    fn generate_dispatch(&self) -> Bindings {
        let prefix = self.kind.to_uppercase();
        let mut includes = String::new();
        for of in self.types() {
            includes += &format!("#include \"gpu/{}.hlsl\"\n#include \"{}\"\n", of.name(), of.file());
        }
        Bindings::new()
            .include(&format!("generated/{}s.hlsl", self.kind), includes)
            .define(&format!("{prefix}_TYPES"), self.type_list(|_| true))
            .define(&format!("{prefix}_TYPE_COUNT"), self.in_use().count())
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec4;
    use lucerna_framegraph::{Gpu, ShaderSources, gpu_struct};

    use super::*;

    gpu_struct! {
        struct Doubler { value: Vec4 }
        struct Summer { values: [Vec4; 2] }
    }

    const PROBE: &str = r#"
        #include "generated/terms.hlsl"
        #define TERM_TYPE(ID, Type, values) StructuredBuffer<Type> values;
        TERM_TYPES
        #undef TERM_TYPE
        StructuredBuffer<uint2> slots;
        RWStructuredBuffer<float> results;
        [numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) {
            results[i] = -TERM_TYPE_COUNT;
        #define TERM_TYPE(ID, Type, values) if (slots[i].x == ID) results[i] = worth(values[slots[i].y]);
            TERM_TYPES
        }"#;

    fn probe(gpu: &mut Gpu, registry: &mut Registry, slots: &[ValueSlot]) -> Result<Vec<f32>, Error> {
        let mut graph = gpu.graph();
        let bindings = registry.upload(&mut graph, Bindings::new());
        let slots = Vec::from_iter(slots.iter().map(|slot| glam::uvec2(slot.type_id, slot.index)));
        let (count, slots) = (slots.len(), graph.upload("slots", &slots));
        let mut results = graph.buffer::<f32>("results", count);
        let pass = graph.compute("probe.hlsl").bind(&bindings).read("slots", &slots);
        pass.write("results", &mut results).dispatch(count as u32);
        let results = graph.read_back(&results);
        gpu.submit(graph)?;
        results.wait(gpu)
    }

    #[test]
    fn shaders_dispatch_to_the_types_in_use() -> Result<(), Error> {
        let sources = (ShaderSources::new().file("probe.hlsl", PROBE))
            .file("doubler.hlsl", "float worth(Doubler term) { return 2 * term.value.x; }")
            .file("summer.hlsl", "float worth(Summer term) { return term.values[0].x + term.values[1].x; }");
        let (mut gpu, mut registry) = (Gpu::for_tests(sources), Registry::new("term"));
        let doubler = |x| RegisteredValue::new(Doubler { value: Vec4::splat(x) }, "doubler.hlsl");
        let summer = RegisteredValue::new(Summer { values: [Vec4::ONE, Vec4::splat(4.0)] }, "summer.hlsl");
        let slots = [doubler(1.0), summer, doubler(3.0)].map(|value| registry.insert(&value));
        assert_eq!(probe(&mut gpu, &mut registry, &slots)?, [2.0, 5.0, 6.0]);

        assert_eq!(registry.replace(slots[0], &doubler(5.0)), slots[0]);
        registry.remove(slots[1]);
        assert_eq!(probe(&mut gpu, &mut registry, &slots)?, [10.0, -1.0, 6.0]);

        registry.insert(&RegisteredValue::new(Doubler::default(), "summer.hlsl"));
        assert!(probe(&mut gpu, &mut registry, &slots).unwrap_err().to_string().contains("rename one"));
        Ok(())
    }
}
