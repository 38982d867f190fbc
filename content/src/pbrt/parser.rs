//! Turns pbrt's tokens into directives.

use std::sync::Arc;

use super::lexer::{Lexer, Token, unescape};
use super::report::nearest;
use super::syntax::{Directive, Keyword, Location, Operands, Parameter, ParameterKind, ParameterValues};
use crate::Error;
use crate::limits::Budget;

/// The slips that are kept of one file. Only the first few of each kind are shown.
const MOST_SLIPS: usize = 1024;

/// What one file holds.
pub struct ParsedFile {
    pub directives: Vec<Directive>,
    pub slips: Vec<Slip>,
}

/// A fault in the text that pbrt-v3 reads past, and that stops pbrt-v4. The version is not known until all is parsed.
pub struct Slip {
    pub fault: Error,
    /// What pbrt-v3 does about it.
    pub outcome: &'static str,
}

/// Whether a text starts as a pbrt file does.
pub fn starts_with_directive(text: &str) -> bool {
    matches!(Lexer::new(text).token, Token::Word(word) if Keyword::parse(word).is_some())
}

/// Parses one file's text. `file` names it in errors.
pub fn parse(text: &str, file: Arc<str>, budget: &Budget) -> Result<ParsedFile, Error> {
    let mut parser = Parser { lexer: Lexer::new(text), file, slips: Vec::new() };
    let mut directives = Vec::<Directive>::new();
    while parser.lexer.token != Token::End {
        let earlier_slips = parser.slips.len();
        match parser.directive() {
            Ok(directive) => {
                // The list doubles as it grows.
                let bytes = directive.bytes() + size_of::<Directive>();
                budget.charge(bytes as u64).map_err(|cause| directive.location.error(cause))?;
                directives.push(directive);
            }
            // pbrt-v3 has written its image by then.
            Err(fault) if directives.iter().any(|it| it.keyword == Keyword::WorldEnd) => {
                parser.slips.push(Slip { fault, outcome: "it comes after WorldEnd, and is ignored" });
                break;
            }
            // A slip in the same directive is the likelier cause.
            Err(fault) => return Err(parser.slips.drain(earlier_slips..).next().map_or(fault, |slip| slip.fault)),
        }
    }
    Ok(ParsedFile { directives, slips: parser.slips })
}

/// All of a text as numbers, as in a spectrum file.
pub fn parse_numbers(text: &str, file: Arc<str>) -> Result<Vec<f32>, Error> {
    let mut parser = Parser { lexer: Lexer::new(text), file, slips: Vec::new() };
    let mut numbers = Vec::new();
    while parser.lexer.token != Token::End {
        // pbrt takes anything that cannot be part of a number as a separator.
        let is_separator = |letter: char| matches!(letter, ',' | ';');
        let split = |word: &str| word.split(is_separator).filter(|part| !part.is_empty()).map(finite).collect();
        numbers.extend(parser.word::<Vec<_>>("a finite number", split)?);
    }
    Ok(numbers)
}

fn finite(word: &str) -> Option<f32> {
    word.parse().ok().filter(|number: &f32| number.is_finite())
}

/// The number that a word starts with, as C's `strtod` reads it.
fn leading_number(word: &str) -> Option<f64> {
    const LONGEST_NUMBER: usize = 64;
    (1..word.len().min(LONGEST_NUMBER)).rev().find_map(|length| word.get(..length)?.parse().ok())
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    file: Arc<str>,
    slips: Vec<Slip>,
}

impl Parser<'_> {
    fn location(&self) -> Location {
        Location { file: self.file.clone(), line: self.lexer.line }
    }

    /// Consumes the token, if `read` makes something of it.
    fn take<T>(&mut self, expected: &str, read: impl Fn(Token) -> Option<T>) -> Result<T, Error> {
        let token = self.lexer.token;
        let value = read(token).ok_or_else(|| self.location().error(format!("expected {expected}, found {token}")))?;
        self.lexer.advance();
        Ok(value)
    }

    fn word<T>(&mut self, expected: &str, read: impl Fn(&str) -> Option<T>) -> Result<T, Error> {
        self.take(expected, |token| if let Token::Word(word) = token { read(word) } else { None })
    }

    fn skip(&mut self, token: Token) -> bool {
        let found = self.lexer.token == token;
        if found {
            self.lexer.advance();
        }
        found
    }

    fn is_at_string(&self) -> bool {
        matches!(self.lexer.token, Token::Quoted(_))
    }

    fn string(&mut self) -> Result<Box<str>, Error> {
        self.take("a quoted string", |token| if let Token::Quoted(text) = token { Some(unescape(text)) } else { None })
    }

    fn slip(&mut self, fault: Error, outcome: &'static str) {
        if self.slips.len() < MOST_SLIPS {
            self.slips.push(Slip { fault, outcome });
        }
    }

    /// Any number, finite or not. pbrt-v3 passes over what follows it in the same word, such as a comma.
    fn number<T: std::str::FromStr>(&mut self, convert: impl Fn(f64) -> Option<T>, expected: &str) -> Result<T, Error> {
        let (token, line) = (self.lexer.token, self.lexer.line);
        if let Token::Word(word) = token
            && let Ok(number) = word.parse()
        {
            self.lexer.advance();
            return Ok(number);
        }
        let number = self.word(expected, |word| convert(word.parse().ok().or_else(|| leading_number(word))?))?;
        if matches!(token, Token::Word(word) if word.parse::<f64>().is_err()) {
            let fault = self.location().at_line(line).error(format!("expected {expected}, found {token}"));
            self.slip(fault, "the number that it starts with is used");
        }
        Ok(number)
    }

    fn float(&mut self) -> Result<f32, Error> {
        self.number(|number| Some(number as f32), "a number")
    }

    fn finite_float(&mut self) -> Result<f32, Error> {
        let (token, line) = (self.lexer.token, self.lexer.line);
        let number = Some(self.float()?).filter(|number| number.is_finite());
        number.ok_or_else(|| self.location().at_line(line).error(format!("expected a finite number, found {token}")))
    }

    /// pbrt-v3 lets an integer be written as `4.0`.
    fn integer(&mut self) -> Result<i32, Error> {
        self.number(|number| (number.abs() <= f64::from(i32::MAX)).then_some(number as i32), "a 32-bit integer")
    }

    fn boolean(&mut self) -> Result<i32, Error> {
        match self.lexer.token {
            Token::Word("true") | Token::Quoted("true") => self.take("", |_| Some(1)),
            Token::Word("false") | Token::Quoted("false") => self.take("", |_| Some(0)),
            token => {
                let fault = self.location().error(format!("expected true or false, found {token}"));
                self.string().map_err(|_| fault.clone())?;
                self.slip(fault, "taken as false");
                Ok(0)
            }
        }
    }

    fn directive(&mut self) -> Result<Directive, Error> {
        let location = self.location();
        let (keyword, arguments) = self.word("a directive", Keyword::parse)?;
        let mut directive = Directive { keyword, location, names: vec![], numbers: vec![], parameters: vec![] };
        match arguments {
            Operands::Numbers(count) => {
                let bracketed = self.skip(Token::Open);
                directive.numbers = (0..count).map(|_| self.finite_float()).collect::<Result<_, _>>()?;
                if bracketed {
                    self.take("`]`", |token| (token == Token::Close).then_some(()))?;
                }
            }
            Operands::Names(count) | Operands::Parameters(count) => {
                directive.names = (0..count).map(|_| self.string()).collect::<Result<_, _>>()?;
            }
            Operands::OneOrTwoNames => {
                let first = self.string()?;
                directive.names = vec![first.clone(), if self.is_at_string() { self.string()? } else { first }];
            }
            Operands::BareWord => directive.names.push(self.word("a keyword", |word| Some(word.into()))?),
        }
        while matches!(arguments, Operands::Parameters(_)) && self.is_at_string() {
            directive.parameters.extend(self.parameter(keyword)?);
        }
        Ok(directive)
    }

    /// The next parameter, or `None` if it makes no sense.
    fn parameter(&mut self, keyword: Keyword) -> Result<Option<Parameter>, Error> {
        let location = self.location();
        let declaration = self.string()?;
        let bracketed = self.skip(Token::Open);
        let declared = match declaration.split_whitespace().collect::<Vec<_>>()[..] {
            [kind, name, ..] => ParameterKind::parse(kind).map(|kind| (kind, name)).ok_or_else(|| {
                format!("unknown type \"{kind}\"{}", nearest(kind, ParameterKind::WORDS.map(|(word, _)| word)))
            }),
            // pbrt-v4 takes an option with no type.
            [name] if keyword == Keyword::Option => Ok((self.guess_kind(), name)),
            _ => Err(format!("expected a type and a name, found \"{declaration}\"")),
        };
        if let Err(cause) = &declared {
            self.slip(location.error(cause), "ignored");
        }
        let values = self.values(declared.as_ref().map_or(self.guess_kind(), |(kind, _)| *kind), bracketed)?;
        let Ok((kind, name)) = declared else { return Ok(None) };
        let mut parameter = Parameter { kind, name: name.into(), line: location.line, values };

        let (wanted, fits) = match kind {
            ParameterKind::Bool => ("true or false", parameter.floats().is_empty()),
            ParameterKind::String | ParameterKind::Texture => ("quoted strings", parameter.floats().is_empty()),
            _ => ("numbers", kind == ParameterKind::Spectrum || parameter.strings().is_empty()),
        };
        if !fits {
            self.slip(location.error(format!("\"{declaration}\" needs {wanted}")), "ignored");
            return Ok(None);
        }
        if let ParameterValues::Floats(numbers) = &mut parameter.values
            && let excess @ 1.. = numbers.len() % kind.components()
        {
            let (count, components) = (numbers.len(), kind.components());
            let cause = format!("\"{declaration}\" needs a multiple of {components} numbers, not {count}");
            self.slip(location.error(cause), "the last are ignored");
            numbers.truncate(count - excess);
        }
        Ok(Some(parameter))
    }

    /// The values as they are written, which may not be as `kind` wants them.
    fn values(&mut self, kind: ParameterKind, bracketed: bool) -> Result<ParameterValues, Error> {
        Ok(match (kind, self.guess_kind()) {
            (ParameterKind::Bool, ParameterKind::Bool | ParameterKind::String) => {
                ParameterValues::Integers(self.list(bracketed, Self::boolean)?)
            }
            (_, ParameterKind::String) => ParameterValues::Strings(self.list(bracketed, Self::string)?),
            (ParameterKind::Integer, _) => ParameterValues::Integers(self.list(bracketed, Self::integer)?),
            _ => ParameterValues::Floats(self.list(bracketed, Self::float)?),
        })
    }

    fn guess_kind(&self) -> ParameterKind {
        match self.lexer.token {
            Token::Word("true" | "false") => ParameterKind::Bool,
            Token::Quoted(_) => ParameterKind::String,
            _ => ParameterKind::Float,
        }
    }

    /// One item, or all up to the closing bracket.
    fn list<T>(&mut self, bracketed: bool, item: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        if !bracketed {
            return Ok(vec![item(self)?]);
        }
        let mut items = Vec::new();
        while !self.skip(Token::Close) {
            items.push(item(self)?);
        }
        items.shrink_to_fit();
        Ok(items)
    }
}
