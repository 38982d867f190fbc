//! A pbrt file as a list of directives.

use std::fmt::Display;
use std::sync::Arc;

use crate::Error;

/// A line of a file.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
}

impl Location {
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(self, cause)
    }

    /// Another line of the same file.
    pub fn at_line(&self, line: u32) -> Self {
        Self { file: self.file.clone(), line }
    }
}

impl Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

/// One statement.
#[derive(Debug)]
pub struct Directive {
    pub keyword: Keyword,
    pub location: Location,
    /// The strings that follow the keyword.
    pub names: Vec<Box<str>>,
    /// The numbers that follow the keyword.
    pub numbers: Vec<f32>,
    pub parameters: Vec<Parameter>,
}

impl Directive {
    pub fn is_include(&self) -> bool {
        matches!(self.keyword, Keyword::Include | Keyword::Import)
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        let text = |strings: &[Box<str>]| strings.iter().map(|it| size_of_val(it) + it.len()).sum::<usize>();
        let values = |it: &Parameter| size_of_val(it.floats()) + size_of_val(it.integers()) + text(it.strings());
        let parameters: usize = self.parameters.iter().map(|it| size_of_val(it) + it.name.len() + values(it)).sum();
        size_of::<Self>() + text(&self.names) + size_of_val(&*self.numbers) + parameters
    }
}

/// What follows a keyword.
#[derive(Clone, Copy)]
pub enum Operands {
    Numbers(usize),
    Names(usize),
    /// So many names, then a list of parameters.
    Parameters(usize),
    OneOrTwoNames,
    BareWord,
}

macro_rules! keywords {
    ($($($keyword:ident)|+ => $arguments:expr,)+) => {
        /// The first word of a directive.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Keyword {
            $($($keyword,)+)+
        }

        impl Keyword {
            pub fn parse(word: &str) -> Option<(Self, Operands)> {
                use Operands::*;
                match word {
                    $($(stringify!($keyword) => Some((Self::$keyword, $arguments)),)+)+
                    _ => None,
                }
            }
        }
    };
}

keywords! {
    AttributeBegin | AttributeEnd | TransformBegin | TransformEnd | ObjectEnd | WorldBegin | WorldEnd => Names(0),
    Identity | ReverseOrientation => Names(0),
    Translate | Scale => Numbers(3),
    Rotate => Numbers(4),
    LookAt => Numbers(9),
    Transform | ConcatTransform => Numbers(16),
    TransformTimes => Numbers(2),
    ActiveTransform => BareWord,
    CoordinateSystem | CoordSysTransform | ColorSpace | Include | Import => Names(1),
    NamedMaterial | ObjectBegin | ObjectInstance => Names(1),
    MediumInterface => OneOrTwoNames,
    Option => Parameters(0),
    Camera | Film | PixelFilter | Sampler | Integrator | Accelerator | Attribute => Parameters(1),
    Shape | Material | MakeNamedMaterial | MakeNamedMedium | LightSource | AreaLightSource => Parameters(1),
    Texture => Parameters(3),
}

impl Keyword {
    /// What the directive makes, for messages.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Shape => "shape",
            Self::Material | Self::MakeNamedMaterial => "material",
            Self::Texture => "texture",
            Self::LightSource => "light",
            Self::AreaLightSource => "area light",
            Self::MakeNamedMedium => "medium",
            Self::Camera => "camera",
            Self::Film => "film",
            Self::PixelFilter => "pixel filter",
            Self::Sampler => "sampler",
            Self::Integrator => "integrator",
            Self::Accelerator => "accelerator",
            Self::Attribute => "attribute",
            _ => "directive",
        }
    }
}

/// A typed, named list of values.
#[derive(Debug)]
pub struct Parameter {
    pub kind: ParameterKind,
    pub name: Box<str>,
    pub line: u32,
    pub values: ParameterValues,
}

/// The type of a [`Parameter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParameterKind {
    Integer,
    Float,
    /// A point or a vector in the plane.
    Pair,
    Point,
    Vector,
    Normal,
    Bool,
    String,
    Texture,
    Rgb,
    Xyz,
    Blackbody,
    Spectrum,
}

impl ParameterKind {
    pub const TRIPLES: [Self; 3] = [Self::Point, Self::Vector, Self::Normal];
    pub const COLORS: [Self; 4] = [Self::Rgb, Self::Xyz, Self::Blackbody, Self::Spectrum];
    pub const COLOR_OR_TEXTURE: [Self; 5] = [Self::Rgb, Self::Xyz, Self::Blackbody, Self::Spectrum, Self::Texture];
    pub const FLOAT_OR_TEXTURE: [Self; 2] = [Self::Float, Self::Texture];

    /// The words for each type. The first is the usual one.
    #[rustfmt::skip]
    pub const WORDS: [(&str, Self); 18] = [
        ("integer", Self::Integer), ("float", Self::Float), ("bool", Self::Bool), ("string", Self::String),
        ("point2", Self::Pair), ("vector2", Self::Pair), ("point3", Self::Point), ("point", Self::Point),
        ("vector3", Self::Vector), ("vector", Self::Vector), ("normal", Self::Normal), ("normal3", Self::Normal),
        ("rgb", Self::Rgb), ("color", Self::Rgb), ("xyz", Self::Xyz), ("blackbody", Self::Blackbody),
        ("spectrum", Self::Spectrum), ("texture", Self::Texture),
    ];

    pub fn parse(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
    }

    pub fn word(self) -> &'static str {
        Self::WORDS.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }

    pub fn is_triple(self) -> bool {
        Self::TRIPLES.contains(&self)
    }

    /// The numbers in one value.
    pub fn components(self) -> usize {
        match self {
            Self::Pair => 2,
            Self::Point | Self::Vector | Self::Normal | Self::Rgb | Self::Xyz => 3,
            _ => 1,
        }
    }
}

/// The values of a [`Parameter`]. Booleans are the integers 0 and 1.
#[derive(Debug)]
pub enum ParameterValues {
    Integers(Vec<i32>),
    Floats(Vec<f32>),
    Strings(Vec<Box<str>>),
}

impl Parameter {
    pub fn integers(&self) -> &[i32] {
        if let ParameterValues::Integers(values) = &self.values { values } else { &[] }
    }

    pub fn floats(&self) -> &[f32] {
        if let ParameterValues::Floats(values) = &self.values { values } else { &[] }
    }

    pub fn strings(&self) -> &[Box<str>] {
        if let ParameterValues::Strings(values) = &self.values { values } else { &[] }
    }

    pub fn is_empty(&self) -> bool {
        self.integers().is_empty() && self.floats().is_empty() && self.strings().is_empty()
    }
}
