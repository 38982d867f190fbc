//! Takes out of each directive what pbrt would not use, with a warning, so that the later steps see only what counts.

use super::Version;
use super::report::{PbrtReport, nearest};
use super::syntax::{Directive, Keyword, Location, Parameter, ParameterKind, ParameterValues};
use super::vocabulary::{Count, Known, family, parameters_of};
use super::vocabulary_table::CHOICES;
use crate::Error;

/// Parameters of a mesh that are repaired where they are not finite.
const VERTEX_DATA: [&str; 5] = ["P", "N", "S", "uv", "st"];
/// Parameters for which infinity means no limit.
const UPPER_LIMITS: [&str; 3] = ["maxdistance", "maxcomponentvalue", "maxsampleluminance"];

/// Screens the directives of one file.
pub fn screen(directives: &mut Vec<Directive>, report: &mut PbrtReport) -> Result<(), Error> {
    directives.retain_mut(|directive| screen_type(directive, report));
    for directive in directives {
        if let Some(known) = known_parameters(directive, report.version) {
            screen_parameters(directive, known, report);
            drop_hidden_constants(directive, report);
        }
        check_finite(directive)?;
    }
    Ok(())
}

/// The type of thing that a directive makes, such as `sphere`.
fn type_of(directive: &Directive) -> &str {
    match directive.keyword {
        Keyword::Texture => &directive.names[2],
        Keyword::Option => "any",
        Keyword::MakeNamedMaterial | Keyword::MakeNamedMedium => {
            let parameter =
                directive.parameters.iter().rfind(|it| &*it.name == "type" && it.kind == ParameterKind::String);
            parameter.and_then(|it| it.strings().first()).map_or("", |name| name)
        }
        _ => directive.names.first().map_or("", |name| name),
    }
}

/// Deals with a type that pbrt does not know. Returns whether the directive stays.
fn screen_type(directive: &mut Directive, report: &mut PbrtReport) -> bool {
    use Keyword::*;
    let (keyword, kind, version) = (directive.keyword, type_of(directive), report.version);
    let Some(family) = family(version, keyword) else { return true };
    // pbrt-v3 has no float form of these two.
    let is_float = keyword == Texture && &*directive.names[1] == "float";
    let is_absent = version == Version::V3 && is_float && matches!(kind, "uv" | "marble");
    // pbrt-v4 stops at a type of pbrt-v3's, whose meaning is clear.
    let is_known = family.types.contains_key(kind) || parameters_of(Version::V3, keyword, kind).is_some();
    let is_nothing = kind.is_empty() && matches!(keyword, Material | AreaLightSource);
    if is_known && !is_absent || is_nothing || keyword == PixelFilter {
        return true;
    }
    let noun = if is_float { "float texture" } else { keyword.noun() };
    let fault = directive.location.error(match kind {
        "" => format!("the {noun} has no \"string type\""),
        _ if is_absent => format!("no {noun} is of type \"{kind}\""),
        _ => format!("no {noun} is of type \"{kind}\"{}", nearest(kind, family.types.keys().copied())),
    });
    match (version, keyword) {
        // The type may come from an `Attribute`.
        (Version::V4, MakeNamedMaterial | MakeNamedMedium) if kind.is_empty() => {}
        (Version::V3, MakeNamedMaterial) if kind.is_empty() => report.warn(fault, "its shapes have no surface"),
        (Version::V3, Material | MakeNamedMaterial) => {
            report.warn(fault, "drawn as \"matte\"");
            set_type(directive, "matte");
        }
        (Version::V3, AreaLightSource) => {
            report.warn(fault, "left dark");
            set_type(directive, "");
        }
        (Version::V3, Shape | LightSource | Texture | MakeNamedMedium) => {
            report.warn(fault, "left out");
            return false;
        }
        // The stand-in, if one is needed, is listed when the thing is built.
        _ => report.diagnostics.warn(fault.location, fault.cause),
    }
    true
}

fn set_type(directive: &mut Directive, kind: &str) {
    if directive.keyword == Keyword::MakeNamedMaterial {
        let values = ParameterValues::Strings(vec![kind.into()]);
        let line = directive.location.line;
        directive.parameters.push(Parameter { kind: ParameterKind::String, name: "type".into(), line, values });
    } else {
        directive.names[0] = kind.into();
    }
}

/// The lists that a directive's parameters must be in, or `None` if its type is not known.
fn known_parameters(directive: &Directive, version: Version) -> Option<[&'static [Known]; 2]> {
    let all = |keyword| family(version, keyword).map_or(&[][..], |family| &family.all);
    if directive.keyword == Keyword::Attribute {
        return match &*directive.names[0] {
            "shape" => Some([all(Keyword::Shape), &[]]),
            "light" => Some([all(Keyword::LightSource), all(Keyword::AreaLightSource)]),
            "material" => Some([all(Keyword::Material), &[]]),
            "medium" => Some([all(Keyword::MakeNamedMedium), &[]]),
            "texture" => Some([all(Keyword::Texture), &[]]),
            _ => None,
        };
    }
    let of_type = |version| parameters_of(version, directive.keyword, type_of(directive));
    match (version, directive.keyword, of_type(version)) {
        // A pbrt-v3 shape may set its material's parameters.
        (Version::V3, Keyword::Shape, Some(own)) => Some([own, all(Keyword::Material)]),
        (_, _, Some(own)) => Some([own, &[]]),
        (_, keyword, None) => Some([of_type(Version::V3)?, all(keyword)]),
    }
}

/// What a texture directive holds at each point.
fn own_kinds(directive: &Directive) -> &'static [ParameterKind] {
    match (directive.keyword, directive.names.get(1).map(|holds| &**holds)) {
        (Keyword::Texture, Some("float")) => &[ParameterKind::Float],
        (Keyword::Texture, _) => &ParameterKind::COLORS,
        _ => &[
            ParameterKind::Float,
            ParameterKind::Rgb,
            ParameterKind::Xyz,
            ParameterKind::Blackbody,
            ParameterKind::Spectrum,
        ],
    }
}

fn screen_parameters(directive: &mut Directive, lists: [&'static [Known]; 2], report: &mut PbrtReport) {
    let (own_kinds, version) = (own_kinds(directive), report.version);
    let known = || lists.into_iter().flatten();
    let is_used = |parameter: &Parameter, report: &mut PbrtReport| {
        let (name, count) = (&parameter.name, value_count(parameter, version));
        let counts = || known().filter(|it| it.matches(parameter, own_kinds, version)).map(|it| it.takes.count);
        let fits = |wanted: Count| {
            wanted == Count::Any || wanted == Count::Exactly(count) || (wanted, count) == (Count::First, 1)
        };
        let mut warn = |cause: String, outcome| report.warn(place(directive, parameter).error(cause), outcome);
        let cause = match counts().next() {
            _ if counts().any(fits) => match unknown_choice(directive.keyword, parameter) {
                Some(cause) => cause,
                None => return true,
            },
            None => unknown_parameter(directive, parameter, known(), own_kinds),
            Some(_) if count == 0 && parameter.kind == ParameterKind::Blackbody => {
                format!("\"{name}\" needs a temperature and a scale")
            }
            Some(Count::Exactly(wanted)) => format!("\"{name}\" has {count} values, and takes {wanted}"),
            Some(_) if count == 0 => format!("\"{name}\" has no value"),
            Some(_) if parameter.kind == ParameterKind::Texture => {
                format!("\"{name}\" names {count} textures, and takes 1")
            }
            Some(_) => {
                warn(format!("\"{name}\" has {count} values, and takes 1"), "the first is used");
                return true;
            }
        };
        warn(cause, "ignored");
        false
    };
    let mut used = directive.parameters.iter().map(|it| is_used(it, report)).collect::<Vec<_>>().into_iter();
    directive.parameters.retain(|_| used.next() == Some(true));
}

fn place(directive: &Directive, parameter: &Parameter) -> Location {
    directive.location.at_line(parameter.line)
}

fn value_count(parameter: &Parameter, version: Version) -> usize {
    let numbers = parameter.floats().len();
    match parameter.kind {
        // pbrt-v3 puts a scale after each temperature.
        ParameterKind::Blackbody if version == Version::V3 => numbers / 2,
        ParameterKind::Blackbody => numbers.div_ceil(2),
        ParameterKind::Spectrum if numbers > 0 => 1,
        kind => numbers / kind.components() + parameter.integers().len() + parameter.strings().len(),
    }
}

/// Why pbrt does not find a parameter: it has the wrong type, or a name that is not known.
fn unknown_parameter<'a>(
    directive: &Directive,
    parameter: &Parameter,
    known: impl Iterator<Item = &'a Known> + Clone,
    own_kinds: &'static [ParameterKind],
) -> String {
    let name = &*parameter.name;
    let mut kinds: Vec<_> =
        known.clone().filter(|it| it.name == name).flat_map(|it| it.takes.kinds(own_kinds)).collect();
    kinds.sort();
    kinds.dedup();
    if !kinds.is_empty() {
        let kinds: Vec<_> = kinds.into_iter().map(ParameterKind::word).collect();
        return format!("\"{name}\" takes the type {}, not {}", kinds.join(" or "), parameter.kind.word());
    }
    let hint = nearest(name, known.map(|it| it.name));
    match directive.keyword {
        Keyword::Option => format!("no option is named \"{name}\"{hint}"),
        keyword => format!("the {} \"{}\" has no parameter \"{name}\"{hint}", keyword.noun(), type_of(directive)),
    }
}

/// What is wrong with a string that is not one of its parameter's choices.
fn unknown_choice(keyword: Keyword, parameter: &Parameter) -> Option<String> {
    let value = &**parameter.strings().first()?;
    let (_, name, choices) = CHOICES.iter().find(|it| it.0 == keyword && *it.1 == *parameter.name)?;
    let cause = || format!("\"{name}\" cannot be \"{value}\"{}", nearest(value, choices.iter().copied()));
    (!choices.contains(&value)).then(cause)
}

/// pbrt-v3 looks for a texture before a constant of the same name, whatever their order. pbrt-v4 does so for shapes.
fn drop_hidden_constants(directive: &mut Directive, report: &mut PbrtReport) {
    if report.version == Version::V4 && directive.keyword != Keyword::Shape {
        return;
    }
    let textures = directive.parameters.iter().filter(|it| it.kind == ParameterKind::Texture);
    let textured: std::collections::BTreeSet<_> = textures.map(|it| it.name.clone()).collect();
    directive.parameters.retain(|parameter| {
        let is_hidden = parameter.kind != ParameterKind::Texture && textured.contains(&parameter.name);
        if is_hidden {
            let cause = format!("\"{}\" is both a texture and a constant", parameter.name);
            report.warn(directive.location.at_line(parameter.line).error(cause), "the texture is used");
        }
        !is_hidden
    });
}

fn check_finite(directive: &Directive) -> Result<(), Error> {
    for parameter in &directive.parameters {
        let name = &*parameter.name;
        if directive.keyword == Keyword::Shape && VERTEX_DATA.contains(&name) {
            continue;
        }
        let is_allowed = |number: f32| number.is_finite() || number == f32::INFINITY && UPPER_LIMITS.contains(&name);
        if let Some(number) = parameter.floats().iter().find(|&&number| !is_allowed(number)) {
            return Err(place(directive, parameter).error(format!("\"{name}\" needs a finite number, not {number}")));
        }
    }
    Ok(())
}
