//! Reads glTF's typed arrays, whether interleaved, sparse or quantized.

use std::borrow::Cow;
use std::sync::Arc;

use super::Source;
use super::components::Component;
use super::schema::{Accessor, Sparse, entry};
use crate::limits::Budget;

/// An accessor whose bounds have been checked. Its elements are read where they lie, so reading a few of them is cheap.
pub struct Array<'a> {
    pub count: usize,
    /// The numbers in one element.
    pub width: usize,
    /// Whether integers stand for fractions.
    pub normalized: bool,
    /// The type that the document gives the numbers.
    declared: Component,
    /// The type that they have in `dense` and `replacements`.
    stored: Component,
    /// Empty if all elements are zero.
    dense: Cow<'a, [u8]>,
    stride: usize,
    /// The elements that a sparse accessor replaces, in ascending order.
    replacements: Vec<(u32, &'a [u8])>,
    budget: &'a Budget,
}

impl<'a> Array<'a> {
    /// An array of zeros, with an accessor's type and count.
    fn blank(accessor: &Accessor, budget: &'a Budget) -> Result<Self, String> {
        let declared = Component::from_code(accessor.component_type)?;
        let width = match accessor.kind.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => return Err(format!("the accessor type \"{other}\" cannot be used here")),
        };
        let (count, normalized, stride) = (accessor.count, accessor.normalized, width * declared.size());
        let (dense, replacements) = Default::default();
        Ok(Self { count, width, normalized, declared, stored: declared, dense, stride, replacements, budget })
    }

    /// An array of `count` elements that were decompressed. `unpack` gives their numbers, when told their width.
    pub fn unpacked(
        accessor: &Accessor,
        count: usize,
        budget: &'a Budget,
        unpack: impl FnOnce(usize) -> Vec<f32>,
    ) -> Result<Self, String> {
        let blank = Self::blank(accessor, budget)?;
        let stride = blank.width * Component::F32.size();
        let _loan = budget.lend(2 * (count * stride) as u64)?;
        let dense = unpack(blank.width).into_iter().flat_map(f32::to_le_bytes).collect();
        Ok(Self { count, stored: Component::F32, dense, stride, ..blank })
    }

    /// The bytes from the start of an element on, or `None` if it is zero.
    fn bytes(&self, element: u32) -> Option<&[u8]> {
        match self.replacements.binary_search_by_key(&element, |replacement| replacement.0) {
            Ok(found) => Some(self.replacements[found].1),
            Err(_) => self.dense.get(element as usize * self.stride..).filter(|bytes| !bytes.is_empty()),
        }
    }

    /// Sets the first of `numbers` to an element's, as far as both go.
    #[inline]
    fn fill(&self, element: u32, numbers: &mut [f32]) {
        let bytes = self.bytes(element);
        for (index, number) in numbers.iter_mut().enumerate().take(self.width) {
            *number = bytes.map_or(0.0, |bytes| self.stored.read(&bytes[index * self.stored.size()..]));
            if self.normalized {
                *number = self.declared.fraction(*number);
            }
        }
    }

    /// Checks that elements can be read as vectors of `needed` numbers. Exporters add components, and leave out a fourth.
    pub fn check_width(&self, needed: usize) -> Result<(), String> {
        if self.width < needed && (self.width, needed) != (3, 4) {
            return Err(format!("elements need {needed} components, not {}", self.width));
        }
        Ok(())
    }

    /// An element's first numbers. Those that it lacks are 1.
    pub fn vector<const N: usize>(&self, element: u32) -> [f32; N] {
        let mut numbers = [1.0; N];
        self.fill(element, &mut numbers);
        numbers
    }

    /// These elements as vectors, which are charged to the budget. They may be NaN or infinite.
    pub fn vectors<const N: usize, T: From<[f32; N]>>(
        &self,
        elements: impl ExactSizeIterator<Item = u32>,
    ) -> Result<Vec<T>, String> {
        self.check_width(N)?;
        self.budget.charge_array::<T>(elements.len())?;
        Ok(elements.map(|element| self.vector(element).into()).collect())
    }

    /// The numbers of all elements in turn, which are charged to the budget.
    pub fn numbers(&self) -> Result<Arc<[f32]>, String> {
        self.budget.charge_array::<f32>(self.count * self.width)?;
        let mut numbers = Arc::from_iter(std::iter::repeat_n(0.0, self.count * self.width));
        for (element, slot) in (0..).zip(Arc::make_mut(&mut numbers).chunks_mut(self.width)) {
            self.fill(element, slot);
        }
        Ok(numbers)
    }

    /// The elements that may be other than zero, in ascending order.
    pub fn stored_elements(&self) -> impl ExactSizeIterator<Item = u32> {
        let is_sparse = self.dense.is_empty();
        let count = if is_sparse { self.replacements.len() } else { self.count };
        (0..count).map(move |index| if is_sparse { self.replacements[index].0 } else { index as u32 })
    }

    /// The elements as indices, and the index that restarts a strip.
    pub fn indices(&self) -> Result<(Vec<u32>, u32), String> {
        if self.width != 1 || self.declared == Component::F32 {
            return Err("indices must be unsigned scalars".into());
        }
        let index = |element| self.bytes(element).map_or(0, |bytes| self.stored.read_index(bytes));
        Ok(((0..self.count as u32).map(index).collect(), self.stored.read_index(&[u8::MAX; 4])))
    }
}

impl Source<'_> {
    pub fn array(&self, index: usize) -> Result<Array<'_>, String> {
        let accessor = entry(&self.document.accessors, "accessors", index)?;
        self.open(accessor).map_err(|cause| format!("accessors[{index}]: {cause}"))
    }

    fn open(&self, accessor: &Accessor) -> Result<Array<'_>, String> {
        let mut array = Array::blank(accessor, self.budget())?;
        let size = array.stride;
        if let Some(view) = accessor.buffer_view {
            let (bytes, stride) = self.span(view, accessor.byte_offset, array.count, size)?;
            (array.dense, array.stride) = (bytes.into(), stride);
        }
        if array.count > u32::MAX as usize {
            return Err(format!("{} elements with no buffer view are more than 32 bits can number", array.count));
        }
        if let Some(sparse) = &accessor.sparse {
            array.replacements = self.replacements(sparse, array.count, size)?;
        }
        Ok(array)
    }

    fn replacements(&self, sparse: &Sparse, count: usize, size: usize) -> Result<Vec<(u32, &[u8])>, String> {
        let Sparse { indices, values, .. } = sparse;
        let kind = Component::from_code(indices.component_type)?;
        let (places, place_stride) = self.span(indices.buffer_view, indices.byte_offset, sparse.count, kind.size())?;
        let (values, value_stride) = self.span(values.buffer_view, values.byte_offset, sparse.count, size)?;
        let _loan = self.budget().lend((sparse.count * size_of::<(u32, &[u8])>()) as u64)?;
        let places = places.chunks(place_stride).map(|bytes| kind.read_index(bytes));
        let mut replacements: Vec<_> = places.zip(values.chunks(value_stride)).collect();
        replacements.sort_by_key(|replacement| replacement.0);
        replacements.dedup_by_key(|replacement| replacement.0);
        match replacements.last() {
            Some(&(place, _)) if place as usize >= count => Err(format!("the sparse index {place} is out of range")),
            _ => Ok(replacements),
        }
    }

    /// The bytes that `count` elements of `size` bytes span in a view, and their stride.
    fn span(&self, view: usize, offset: usize, count: usize, size: usize) -> Result<(&[u8], usize), String> {
        let Some(last) = count.checked_sub(1) else { return Ok((&[], size)) };
        let (bytes, stride) = self.buffers.view(view)?;
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(format!("elements of {size} bytes do not fit a stride of {stride}"));
        }
        let length = last.saturating_mul(stride).saturating_add(size);
        let overrun = || format!("{count} elements at {offset} overrun bufferViews[{view}], of {} bytes", bytes.len());
        Ok((bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(overrun)?, stride))
    }
}
