//! A reusable bag of named resources, defines and generated includes.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, ToSmolStr};

use super::handle::{Handle, Resource};
use crate::compile::Effect;
use crate::{GpuType, Layout, Member};

/// What a name is bound to.
#[derive(Clone, Debug)]
pub(crate) enum Bound {
    Resource(Handle, Effect),
    Constants(Constants),
}

/// The contents of a constant buffer.
#[derive(Clone, Debug)]
pub(crate) enum Constants {
    Typed(Vec<u8>, &'static Layout),
    /// Laid out from the shader's own reflection.
    Named(Vec<Member>),
}

impl Constants {
    pub fn new<T: GpuType>(value: T) -> Self {
        Self::Typed(bytemuck::bytes_of(&value).to_vec(), T::LAYOUT)
    }
}

/// What changes a shader's text from outside. Later entries override earlier ones of the same name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variant {
    pub defines: Vec<(SmolStr, SmolStr)>,
    pub includes: Vec<(SmolStr, Arc<str>)>,
    /// A hash of both lists, kept up to date so that finding a pipeline does not read them.
    pub fingerprint: u64,
}

impl Variant {
    pub fn define(&mut self, name: &str, value: impl Display) {
        let value = match value.to_smolstr() {
            value if value == "true" => SmolStr::new_inline("1"),
            value if value == "false" => SmolStr::new_inline("0"),
            value => value,
        };
        self.absorb(("define", name, &value));
        self.defines.push((name.into(), value));
    }

    pub fn include(&mut self, path: &str, text: Arc<str>) {
        self.absorb(("include", path, &text));
        self.includes.push((path.into(), text));
    }

    pub fn extend(&mut self, other: &Variant) {
        self.absorb(other.fingerprint);
        self.defines.extend_from_slice(&other.defines);
        self.includes.extend_from_slice(&other.includes);
    }

    fn absorb(&mut self, value: impl Hash) {
        let mut hasher = DefaultHasher::new();
        (self.fingerprint, value).hash(&mut hasher);
        self.fingerprint = hasher.finish();
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    pub named: FxHashMap<SmolStr, Bound>,
    pub variant: Variant,
}

/// Named resources, defines and generated includes that many passes share. Cheap to clone.
///
/// A pass that binds the bag depends only on the resources that its shader really uses. Each method takes the bag and
/// returns it: `let scene = Bindings::new().read("lights", &lights).define("HAS_SUN", true);`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Bindings(pub(crate) Arc<Contents>);

impl Bindings {
    /// An empty bag.
    pub fn new() -> Self {
        Self::default()
    }

    /// Offers a resource for reading. A buffer may also fill a `ConstantBuffer<T>`.
    pub fn read(self, name: &str, resource: &impl Resource) -> Self {
        self.with(name, Bound::Resource(*resource.handle(), Effect::Read))
    }

    /// Offers a resource that shaders may declare writable. Their writes leave the handle valid.
    pub fn read_write(self, name: &str, resource: &impl Resource) -> Self {
        self.with(name, Bound::Resource(Handle { is_view: true, ..*resource.handle() }, Effect::ReadWrite))
    }

    /// Offers a value for the `ConstantBuffer<T>` or `cbuffer` called `name`.
    pub fn uniform<T: GpuType>(self, name: &str, value: T) -> Self {
        self.with(name, Bound::Constants(Constants::new(value)))
    }

    /// Defines a macro. `true` and `false` become 1 and 0.
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        Arc::make_mut(&mut self.0).variant.define(name, value);
        self
    }

    /// Serves `text` to `#include "path"`.
    pub fn include(mut self, path: &str, text: impl Into<Arc<str>>) -> Self {
        Arc::make_mut(&mut self.0).variant.include(path, text.into());
        self
    }

    /// Adds everything in `other`, which wins where names are the same.
    pub fn bind(mut self, other: &Bindings) -> Self {
        let contents = Arc::make_mut(&mut self.0);
        contents.named.extend(other.0.named.iter().map(|(name, bound)| (name.clone(), bound.clone())));
        contents.variant.extend(&other.0.variant);
        self
    }

    pub(crate) fn with(mut self, name: &str, bound: Bound) -> Self {
        Arc::make_mut(&mut self.0).named.insert(name.into(), bound);
        self
    }
}
