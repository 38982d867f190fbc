//! Reads the numbers in options.

pub(crate) fn parse_number(text: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
        .ok_or_else(|| format!("`{text}` is not a number"))
}

pub(crate) fn parse_positive(text: &str) -> Result<f32, String> {
    Some(parse_number(text)?).filter(|&number| number > 0.0).ok_or_else(|| "it must be above 0".into())
}
