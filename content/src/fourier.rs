//! Reads the tabulated BSDFs of Jakob et al. (2014).

use crate::FourierTable;

const SIGNATURE: &[u8] = b"SCATFUN\x01";
const HEADER_WORDS: usize = 14;

/// The table in a `.bsdf` file.
pub fn parse(bytes: &[u8]) -> Result<FourierTable, String> {
    let body = bytes.strip_prefix(SIGNATURE).ok_or("this is not a Fourier BSDF file of version 1")?;
    let words: Vec<u32> = body.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (header, data) = words.split_first_chunk::<HEADER_WORDS>().ok_or("the file ends in its header")?;
    let [flags, nodes, coefficients, _longest, channels, bases, _, _, _, eta, ..] = *header;
    if flags != 1 || bases != 1 || !matches!(channels, 1 | 3) {
        return Err("only untextured BSDFs with one or three channels can be read".into());
    }
    let needed = u128::from(nodes) + 3 * u128::from(nodes).pow(2) + u128::from(coefficients);
    if needed > data.len() as u128 {
        return Err(format!("the header promises {needed} values, but the file holds {}", data.len()));
    }
    let pairs = (nodes as usize).pow(2);
    let (cosines, data) = data.split_at(nodes as usize);
    // The running integrals in between are for a way of sampling that is not used.
    let (series, data) = data[pairs..].split_at(2 * pairs);
    let floats = |words: &[u32]| bytemuck::cast_slice(words).to_vec();
    let table = FourierTable {
        eta: f32::from_bits(eta),
        channels,
        cosines: floats(cosines),
        series: series.as_chunks().0.to_vec(),
        coefficients: floats(&data[..coefficients as usize]),
    };
    check(&table).map(|()| table).map_err(String::from)
}

fn check(table: &FourierTable) -> Result<(), &'static str> {
    let end = |&[start, terms]: &[u32; 2]| u64::from(start) + u64::from(terms) * u64::from(table.channels);
    let numbers = table.cosines.iter().chain(&table.coefficients);
    if !numbers.chain([&table.eta]).all(|number| number.is_finite()) {
        Err("the table holds a number that is not finite")
    } else if table.cosines.len() < 2 || !table.cosines.is_sorted() {
        Err("the table needs at least two cosines, in ascending order")
    } else if table.series.iter().any(|series| series[1] > 0 && end(series) > table.coefficients.len() as u64) {
        Err("a series lies outside the table's coefficients")
    } else {
        Ok(())
    }
}
