//! The format of a shader's `printf`, which is C's for numbers.

/// One component of a printed value, converted both ways.
#[derive(Clone, Copy)]
pub(super) struct PrintedNumber {
    pub float: f32,
    pub integer: u32,
}

/// C's precision where a field gives none.
const DEFAULT_PRECISION: usize = 6;

/// A field such as `%+8.3f`. Widths and precisions fit a byte.
struct FormatField<'a> {
    flags: &'a str,
    width: u8,
    precision: Option<u8>,
    conversion: char,
}

/// Puts one value into each field. The components of a vector, matrix or struct are separated by commas.
pub(super) fn fill_in(format: &str, values: &[Vec<PrintedNumber>]) -> Result<String, String> {
    let (mut line, mut rest, mut field_count) = (String::new(), format, 0);
    while let Some((before, after)) = rest.split_once('%') {
        line += before;
        rest = after;
        if let Some(after) = rest.strip_prefix('%') {
            line.push('%');
            rest = after;
            continue;
        }
        let field = FormatField::parse(&mut rest)
            .ok_or_else(|| format!("{format:?} has a field that is none of %d, %i, %u, %x, %f, %e and %g"))?;
        let components = values.get(field_count).into_iter().flatten();
        line += &Vec::from_iter(components.map(|&number| field.show(number))).join(", ");
        field_count += 1;
    }
    if field_count != values.len() {
        return Err(format!("{format:?} takes {field_count} values, and is given {}", values.len()));
    }
    Ok(line + rest)
}

/// Takes the longest run of `allowed` characters off the start of `text`.
fn take<'a>(text: &mut &'a str, allowed: &str) -> &'a str {
    let (taken, rest) = text.split_at(text.find(|character| !allowed.contains(character)).unwrap_or(text.len()));
    *text = rest;
    taken
}

impl<'a> FormatField<'a> {
    /// Takes a field, less its `%`, off the start of `text`.
    fn parse(text: &mut &'a str) -> Option<Self> {
        let number = |text: &mut &str| match take(text, "0123456789") {
            "" => Some(0),
            digits => digits.parse().ok(),
        };
        let (flags, width) = (take(text, "-+0"), number(text)?);
        let precision = if take(text, ".").is_empty() { None } else { Some(number(text)?) };
        // Vulkan's `%v3f` and C's `%lu` say what the value itself does.
        take(text, "v234lh");
        let conversion = text.chars().next().filter(|&letter| "diuxXfFeEgG".contains(letter))?;
        *text = &text[1..];
        Some(Self { flags, width, precision, conversion })
    }

    fn show(&self, PrintedNumber { float, integer }: PrintedNumber) -> String {
        let precision = self.precision.map_or(DEFAULT_PRECISION, usize::from);
        let mut text = match self.conversion.to_ascii_lowercase() {
            'd' | 'i' => (integer as i32).to_string(),
            'u' => integer.to_string(),
            'x' => format!("{integer:x}"),
            _ if !float.is_finite() => float.to_string(),
            'f' => format!("{float:.precision$}"),
            'e' => format!("{float:.precision$e}"),
            _ => with_significant_digits(float, precision.max(1)),
        };
        if self.conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        if self.flags.contains('+') && !text.starts_with('-') {
            text.insert(0, '+');
        }
        let width = usize::from(self.width);
        if self.flags.contains('-') {
            format!("{text:<width$}")
        } else if self.flags.contains('0') {
            let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
            format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len()))
        } else {
            format!("{text:>width$}")
        }
    }
}

/// `%g`: no trailing zeros, and an exponent only for what is very large or small.
fn with_significant_digits(value: f32, digits: usize) -> String {
    const SMALLEST_PLAIN: f64 = 1e-4;
    let rounded: f64 = format!("{value:.0$e}", digits - 1).parse().expect("Rust reads what it writes");
    let is_plain = rounded == 0.0 || (SMALLEST_PLAIN..10f64.powi(digits as i32)).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(format: &str, values: &[&[f32]]) -> Result<String, String> {
        let number = |&float: &f32| PrintedNumber { float, integer: float as i32 as u32 };
        fill_in(format, &Vec::from_iter(values.iter().map(|value| value.iter().map(number).collect())))
    }

    #[test]
    fn fields_have_flags_widths_and_precisions() {
        for (format, value, expected) in [
            ("%f", 0.5, "0.500000"),
            ("%+7.2f|", 0.5, "  +0.50|"),
            ("%-4d|", -3.0, "-3  |"),
            ("%05i", -3.0, "-0003"),
            ("%lu%%", 7.0, "7%"),
            ("%04X", 255.0, "00FF"),
            ("%.1e", 1250.5, "1.3e3"),
            ("%g", 0.1, "0.1"),
            ("%.3g", 123456.0, "1.23e5"),
            ("%g", f32::NAN, "NaN"),
        ] {
            assert_eq!(printed(format, &[&[value]]).unwrap(), expected);
        }
        assert_eq!(printed("(%.1v2f) %g", &[&[1.0, 2.0], &[3.0, 4.0]]).unwrap(), "(1.0, 2.0) 3, 4");
    }

    #[test]
    fn a_format_that_does_not_fit_its_values_says_so() {
        assert!(printed("%f %f", &[&[1.0]]).unwrap_err().contains("takes 2 values, and is given 1"));
        for format in ["%s", "100%", "%999f", "%é"] {
            assert!(printed(format, &[&[1.0]]).unwrap_err().contains("none of %d"));
        }
    }
}
