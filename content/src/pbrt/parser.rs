//! Turns pbrt's tokens into directives.

use std::sync::Arc;

use super::lexer::{Lexer, Token, unescape};
use super::syntax::{Arguments, Directive, Keyword, Kind, Location, Parameter, Values};
use crate::Error;

/// The directives in one file's text. `file` names it in errors.
pub fn parse(text: &str, file: Arc<str>) -> Result<Vec<Directive>, Error> {
    let mut parser = Parser { lexer: Lexer::new(text), file };
    let mut directives = Vec::new();
    while parser.lexer.token != Token::End {
        directives.push(parser.directive()?);
    }
    Ok(directives)
}

/// All of a text as numbers, as in a spectrum file.
pub fn parse_numbers(text: &str, file: Arc<str>) -> Result<Vec<f32>, Error> {
    let mut parser = Parser { lexer: Lexer::new(text), file };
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

struct Parser<'a> {
    lexer: Lexer<'a>,
    file: Arc<str>,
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

    fn float(&mut self) -> Result<f32, Error> {
        self.word("a finite number", finite)
    }

    /// pbrt-v3 lets an integer be written as `4.0`.
    fn integer(&mut self) -> Result<i32, Error> {
        let truncated = |word: &str| word.parse().ok().filter(|number: &f64| number.abs() <= f64::from(i32::MAX));
        self.word("a 32-bit integer", |word| word.parse().ok().or_else(|| Some(truncated(word)? as i32)))
    }

    fn boolean(&mut self) -> Result<i32, Error> {
        self.take("true or false", |token| match token {
            Token::Word(text) | Token::Quoted(text) => text.parse::<bool>().ok().map(i32::from),
            _ => None,
        })
    }

    fn directive(&mut self) -> Result<Directive, Error> {
        let location = self.location();
        let (keyword, arguments) = self.word("a directive", Keyword::parse)?;
        let mut directive = Directive { keyword, location, names: vec![], numbers: vec![], parameters: vec![] };
        match arguments {
            Arguments::Numbers(count) => {
                let bracketed = self.skip(Token::Open);
                directive.numbers = (0..count).map(|_| self.float()).collect::<Result<_, _>>()?;
                if bracketed {
                    self.take("`]`", |token| (token == Token::Close).then_some(()))?;
                }
            }
            Arguments::Names(count) | Arguments::Parameters(count) => {
                directive.names = (0..count).map(|_| self.string()).collect::<Result<_, _>>()?;
            }
            Arguments::OneOrTwoNames => {
                let first = self.string()?;
                directive.names = vec![first.clone(), if self.is_at_string() { self.string()? } else { first }];
            }
            Arguments::BareWord => directive.names.push(self.word("a keyword", |word| Some(word.into()))?),
        }
        while matches!(arguments, Arguments::Parameters(_)) && self.is_at_string() {
            directive.parameters.push(self.parameter(keyword)?);
        }
        Ok(directive)
    }

    fn parameter(&mut self, keyword: Keyword) -> Result<Parameter, Error> {
        let location = self.location();
        let declaration = self.string()?;
        let (kind, name) = match declaration.split_whitespace().collect::<Vec<_>>()[..] {
            [kind, name] => {
                (Kind::parse(kind).ok_or_else(|| location.error(format!("unknown type \"{kind}\"")))?, name)
            }
            // pbrt-v4 takes an option with no type.
            [name] if keyword == Keyword::Option => (self.guess_kind(), name),
            _ => return Err(location.error(format!("expected a type and a name, found \"{declaration}\""))),
        };
        let bracketed = self.skip(Token::Open);
        let values = match kind {
            Kind::Integer => Values::Integers(self.list(bracketed, Self::integer)?),
            Kind::Bool => Values::Integers(self.list(bracketed, Self::boolean)?),
            Kind::String | Kind::Texture => Values::Strings(self.list(bracketed, Self::string)?),
            Kind::Spectrum if self.is_at_string() => Values::Strings(self.list(bracketed, Self::string)?),
            _ => Values::Floats(self.list(bracketed, Self::float)?),
        };
        let parameter = Parameter { kind, name: name.into(), line: location.line, values };
        let (count, components) = (parameter.floats().len(), kind.components());
        if !count.is_multiple_of(components) {
            return Err(
                location.error(format!("\"{declaration}\" needs a multiple of {components} numbers, not {count}"))
            );
        }
        Ok(parameter)
    }

    fn guess_kind(&self) -> Kind {
        match self.lexer.token {
            Token::Word("true" | "false") => Kind::Bool,
            Token::Quoted(_) => Kind::String,
            _ => Kind::Float,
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
