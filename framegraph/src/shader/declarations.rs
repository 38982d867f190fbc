//! Finds the declarations of a constant buffer's members in HLSL that has been through the preprocessor.

use super::text::is_word;

/// DXC's name for the buffer of the variables that are declared outside any.
const GLOBALS: &str = "$Globals";

/// Words that may stand before a member's type, and not before a variable's.
const QUALIFIERS: [&str; 2] = ["uniform", "extern"];

/// A statement that declares members.
pub(crate) struct Declaration {
    /// Without its semicolon, and without what only a member may have, such as a `packoffset`.
    pub text: String,
    pub has_initializer: bool,
}

/// The statements, in order, that declare any of `members` in the constant buffer called `buffer`.
pub(crate) fn declarations(code: &str, buffer: &str, members: &[&str]) -> Vec<Declaration> {
    let lines: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let code = lines.join("\n");
    let mut pieces = split(&code);
    if buffer != GLOBALS {
        let body = pieces.windows(2).position(|pair| pair == ["cbuffer", buffer]);
        let body = body.and_then(|start| pieces[start..].iter().find_map(|piece| piece.strip_prefix('{')));
        pieces = split(body.unwrap_or_default());
    }
    statements(&pieces).into_iter().filter_map(|statement| declaration(statement, members)).collect()
}

/// Words and numbers, single marks, and whole groups in brackets.
fn split(code: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '(' | '[' | '{' => group_length(rest),
            _ if is_word(first) => rest.find(|character| !is_word(character)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        pieces.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    pieces
}

fn group_length(code: &str) -> usize {
    let mut depth = 0;
    for (index, character) in code.char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 1 => return index + 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    code.len()
}

/// A statement ends at a semicolon, or with the body of a function or of a buffer.
fn statements<'a>(pieces: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let mut statements = Vec::new();
    let mut start = 0;
    for (index, piece) in pieces.iter().enumerate() {
        let so_far = &pieces[start..index];
        let is_body = piece.starts_with('{') && !so_far.contains(&"=") && !so_far.contains(&"struct");
        if *piece == ";" {
            statements.push(so_far);
        }
        if *piece == ";" || is_body {
            start = index + 1;
        }
    }
    statements
}

fn declaration(statement: &[&str], members: &[&str]) -> Option<Declaration> {
    let mut text = String::new();
    let (mut is_member, mut has_initializer) = (false, false);
    let (mut in_initializer, mut in_annotation) = (false, false);
    for (index, &piece) in statement.iter().enumerate() {
        match piece {
            "," => (in_initializer, in_annotation) = (false, false),
            "=" => (in_initializer, in_annotation, has_initializer) = (true, false, true),
            ":" if !in_initializer => in_annotation = true,
            _ => is_member |= !in_initializer && !in_annotation && members.contains(&piece),
        }
        if !in_annotation && !QUALIFIERS.contains(&piece) && !piece.starts_with("[[") {
            // The pieces of `1.5e-3` or `<<` touch, and must still.
            let touches_last = index > 0 && statement[index - 1].as_bytes().as_ptr_range().end == piece.as_ptr();
            text.extend([if touches_last { "" } else { " " }, piece]);
        }
    }
    is_member.then(|| Declaration { text: text.trim().into(), has_initializer })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_buffers_own_statements_are_found() {
        let code = "#line 1\nfloat f(float a) { float b = 1; return b; } uniform float g = 1.5e-3; static float c = g;
            cbuffer other { float z = 3; }
            cbuffer s : register(b0) { float a : packoffset(c0) = 1 ? 2 : 3, b; struct { int x; } t = { 1 << 2 }; };";
        let texts = |buffer, members| Vec::from_iter(declarations(code, buffer, members).into_iter().map(|it| it.text));
        assert_eq!(texts("s", &["a", "b", "t"]), ["float a = 1 ? 2 : 3, b", "struct { int x; } t = { 1 << 2 }"]);
        assert_eq!(texts(GLOBALS, &["g"]), ["float g = 1.5e-3"]);
        assert!(texts("view", &["a"]).is_empty());
    }
}
