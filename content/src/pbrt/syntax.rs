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

/// What follows a keyword.
#[derive(Clone, Copy)]
pub enum Arguments {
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
            pub fn parse(word: &str) -> Option<(Self, Arguments)> {
                use Arguments::*;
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

/// A typed, named list of values.
#[derive(Debug)]
pub struct Parameter {
    pub kind: Kind,
    pub name: Box<str>,
    pub line: u32,
    pub values: Values,
}

/// The type of a [`Parameter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
    /// A point or a vector in the plane.
    Pair,
    /// A point, a vector or a normal in space.
    Triple,
    Bool,
    String,
    Texture,
    Rgb,
    Xyz,
    Blackbody,
    Spectrum,
}

impl Kind {
    pub fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "integer" => Self::Integer,
            "float" => Self::Float,
            "point2" | "vector2" => Self::Pair,
            "point" | "point3" | "vector" | "vector3" | "normal" | "normal3" => Self::Triple,
            "bool" => Self::Bool,
            "string" => Self::String,
            "texture" => Self::Texture,
            "rgb" | "color" => Self::Rgb,
            "xyz" => Self::Xyz,
            "blackbody" => Self::Blackbody,
            "spectrum" => Self::Spectrum,
            _ => return None,
        })
    }

    /// The numbers in one value.
    pub fn components(self) -> usize {
        match self {
            Self::Pair => 2,
            Self::Triple | Self::Rgb | Self::Xyz => 3,
            _ => 1,
        }
    }
}

/// The values of a [`Parameter`]. Booleans are the integers 0 and 1.
#[derive(Debug)]
pub enum Values {
    Integers(Vec<i32>),
    Floats(Vec<f32>),
    Strings(Vec<Box<str>>),
}

impl Parameter {
    pub fn integers(&self) -> &[i32] {
        if let Values::Integers(values) = &self.values { values } else { &[] }
    }

    pub fn floats(&self) -> &[f32] {
        if let Values::Floats(values) = &self.values { values } else { &[] }
    }

    pub fn strings(&self) -> &[Box<str>] {
        if let Values::Strings(values) = &self.values { values } else { &[] }
    }

    pub fn is_empty(&self) -> bool {
        self.integers().is_empty() && self.floats().is_empty() && self.strings().is_empty()
    }
}
