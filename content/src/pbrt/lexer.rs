//! Cuts pbrt's text into tokens.

/// A piece of a pbrt file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A directive, a number or a bare keyword.
    Word(&'a str),
    /// What stands between two quotes, still escaped.
    Quoted(&'a str),
    /// A quote that its line does not close.
    Unclosed,
    Open,
    Close,
    End,
}

impl std::fmt::Display for Token<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let shortened = |text: &str| text.chars().take(40).flat_map(char::escape_debug).collect::<String>();
        match self {
            Self::Word(word) => write!(formatter, "`{}`", shortened(word)),
            Self::Quoted(text) => write!(formatter, "\"{}\"", shortened(text)),
            Self::Unclosed => formatter.write_str("a quote that is not closed on its line"),
            Self::Open => formatter.write_str("`[`"),
            Self::Close => formatter.write_str("`]`"),
            Self::End => formatter.write_str("the end of the file"),
        }
    }
}

/// A cursor over the tokens of a text.
pub struct Lexer<'a> {
    text: &'a str,
    position: usize,
    /// The token under the cursor.
    pub token: Token<'a>,
    /// Its line, from 1.
    pub line: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Self { text, position: 0, token: Token::End, line: 1 };
        lexer.advance();
        lexer
    }

    /// Moves to the next token.
    pub fn advance(&mut self) {
        self.skip_blanks();
        let rest = &self.text[self.position..];
        let (token, length) = match rest.as_bytes().first() {
            None => (Token::End, 0),
            Some(b'[') => (Token::Open, 1),
            Some(b']') => (Token::Close, 1),
            Some(b'"') => quoted(rest),
            Some(_) => {
                let ends_word = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b'[' | b']' | b'"' | b'#');
                let length = rest.bytes().position(ends_word).unwrap_or(rest.len());
                (Token::Word(&rest[..length]), length)
            }
        };
        self.token = token;
        self.position += length;
    }

    fn skip_blanks(&mut self) {
        let bytes = self.text.as_bytes();
        let mut in_comment = false;
        while let Some(&byte) = bytes.get(self.position) {
            match byte {
                b'\r' if bytes.get(self.position + 1) == Some(&b'\n') => {}
                b'\n' | b'\r' => (self.line, in_comment) = (self.line.saturating_add(1), false),
                b'#' => in_comment = true,
                _ if in_comment || byte.is_ascii_whitespace() => {}
                _ => break,
            }
            self.position += 1;
        }
    }
}

/// The string at the start of `text`, and its length with the quotes.
fn quoted(text: &str) -> (Token<'_>, usize) {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1).take_while(|&(_, byte)| byte != b'\n') {
        if byte == b'"' && !escaped {
            return (Token::Quoted(&text[1..index]), index + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    (Token::Unclosed, 1)
}

/// A string's content. Only quotes and backslashes are unescaped, so that `maps\table.png` is still a path.
pub fn unescape(text: &str) -> Box<str> {
    if text.contains('\\') { text.replace("\\\"", "\"").replace("\\\\", "\\").into() } else { text.into() }
}
