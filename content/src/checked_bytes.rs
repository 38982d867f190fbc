//! Reads values at offsets that a file gives, and that may be wrong.

/// Little-endian data, of which each read is checked.
#[derive(Clone, Copy)]
pub struct CheckedBytes<'a>(pub &'a [u8]);

impl<'a> CheckedBytes<'a> {
    pub fn slice(self, start: usize, length: usize) -> Result<&'a [u8], String> {
        let found = self.0.get(start..).and_then(|rest| rest.get(..length));
        found.ok_or_else(|| "the file is cut short, or an offset in it is out of range".into())
    }

    pub fn get<T: bytemuck::Pod>(self, start: usize) -> Result<T, String> {
        self.slice(start, size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// What follows `start`.
    pub fn after(self, start: usize) -> Result<Self, String> {
        self.slice(start, self.0.len().saturating_sub(start)).map(Self)
    }
}
