//! Decompresses primitives that Draco packed.

use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};

use super::Source;
use super::accessors::Array;
use super::schema::{Draco, entry};
use crate::limits::Loan;

/// The memory that the decoder is allowed for each triangle: its tables take about half, and the attributes the rest.
const BYTES_FOR_A_TRIANGLE: u64 = 160;
/// The least memory that it is allowed.
const LEAST_ALLOWANCE: u64 = 1 << 18;

/// A decompressed primitive.
pub struct Unpacked<'a> {
    mesh: Mesh,
    extension: &'a Draco,
    _loan: Loan<'a>,
}

impl<'a> Unpacked<'a> {
    /// `triangles` is the number that the document gives. If the data holds more, the allowance grows to suit.
    pub fn new(extension: &'a Draco, triangles: usize, source: &'a Source) -> Result<Self, String> {
        let bytes = source.buffers.view(extension.buffer_view)?.0;
        let mut allowance = (triangles as u64).saturating_mul(BYTES_FOR_A_TRIANGLE).max(LEAST_ALLOWANCE);
        loop {
            let loan = source.budget().lend(allowance)?;
            let limits = DecodeLimits::default().with_max_faces(allowance / BYTES_FOR_A_TRIANGLE);
            let mut buffer = DecoderBuffer::new(bytes).with_limits(limits.with_max_decoded_bytes(allowance / 2));
            let mut mesh = Mesh::new();
            match MeshDecoder::new().decode(&mut buffer, &mut mesh) {
                Ok(()) => return Ok(Self { mesh, extension, _loan: loan }),
                Err(error) if error.kind() == ErrorKind::LimitExceeded && allowance < u64::MAX => {
                    allowance = allowance.saturating_mul(2);
                }
                Err(error) => return Err(format!("the Draco data is damaged: {error}")),
            }
        }
    }

    /// The vertices of each triangle in turn.
    pub fn corners(&self) -> Vec<u32> {
        self.mesh.faces().iter().flat_map(|face| face.map(|point| point.0)).collect()
    }

    /// The attribute with this name, if it is among those compressed. `accessor` says how to read it.
    pub fn attribute(&self, name: &str, accessor: usize, source: &'a Source) -> Result<Option<Array<'a>>, String> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        let attribute =
            self.mesh.attribute_by_unique_id(id).ok_or_else(|| format!("the Draco data has no attribute {id}"))?;
        let (accessor, count) = (entry(&source.document.accessors, "accessors", accessor)?, self.mesh.num_points());
        Array::unpacked(accessor, count, source.budget(), |width| attribute.read_f32s(count, width)).map(Some)
    }
}
