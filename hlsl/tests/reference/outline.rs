//! Reduces a shader to what a caller needs: its comments and declarations, without the bodies of functions.

#[derive(Default)]
pub struct Outline {
    /// The lines of the comment that opens the file.
    pub summary: Vec<String>,
    pub includes: Vec<String>,
    pub declarations: Vec<String>,
    /// How many braces are open, counted from the body that is being left out.
    hidden_depth: u32,
    /// The code since the last brace or semicolon.
    statement: String,
}

impl Outline {
    pub fn of(source: &str) -> Self {
        let (mut outline, mut lines) = (Self::default(), source.lines().peekable());
        while let Some(line) = lines.next_if(|line| line.starts_with("//")) {
            outline.summary.push(line.strip_prefix("// ").unwrap_or(&line[2..]).to_owned());
        }
        while let Some(line) = lines.next() {
            if line.trim_start().starts_with('#') {
                let mut directive = line.to_owned();
                while directive.ends_with('\\') {
                    directive = format!("{directive}\n{}", lines.next().unwrap_or_default());
                }
                outline.add_directive(directive);
            } else {
                outline.add_code(line);
            }
        }
        assert_eq!(outline.hidden_depth, 0, "braces do not match in the shader that says {:?}", outline.summary);
        outline.declarations.pop_if(|line| line.is_empty());
        outline
    }

    fn add_directive(&mut self, line: String) {
        if self.hidden_depth > 0 || line.starts_with("#pragma") {
            return;
        }
        if let Some(path) = line.strip_prefix("#include ") {
            return self.includes.push(path.trim_matches('"').to_owned());
        }
        // A branch that held only includes is left out.
        if line.starts_with("#endif") {
            while self.declarations.pop_if(|last| last.starts_with("#el")).is_some() {}
            if self.declarations.pop_if(|last| last.starts_with("#if")).is_some() {
                return;
            }
        }
        self.declarations.push(line);
    }

    fn add_code(&mut self, line: &str) {
        let starts_hidden = self.hidden_depth > 0;
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        let mut shown = String::new();
        code.chars().for_each(|letter| self.add_letter(letter, &mut shown));
        self.statement.push(' ');
        if starts_hidden {
            return;
        }
        if self.hidden_depth == 0 {
            shown += comment;
        }
        if !shown.is_empty() || self.declarations.last().is_some_and(|last| !last.is_empty()) {
            self.declarations.push(shown);
        }
    }

    fn add_letter(&mut self, letter: char, shown: &mut String) {
        let is_type = || self.statement.split_whitespace().any(|word| matches!(word, "struct" | "enum" | "namespace"));
        match letter {
            '{' if self.hidden_depth > 0 => self.hidden_depth += 1,
            '}' if self.hidden_depth > 0 => self.hidden_depth -= 1,
            _ if self.hidden_depth > 0 => {}
            '{' if !is_type() => {
                let is_value = self.statement.trim_end().ends_with('=');
                *shown = format!("{}{};", shown.trim_end(), if is_value { " { ... }" } else { "" });
                self.hidden_depth = 1;
            }
            ';' if shown.ends_with(';') => {}
            _ => shown.push(letter),
        }
        match letter {
            '{' | '}' | ';' => self.statement.clear(),
            _ => self.statement.push(letter),
        }
    }
}

#[test]
fn bodies_are_left_out_and_the_rest_is_kept() {
    let outline = Outline::of(
        "// Rings.\r\n#pragma once\n#if ROUND\n#include \"lib/math.hlsl\"\n#endif\n\n\
        static const float RADII[2] = { 1, 2 };\n\n\
        struct Ring {\n    // In metres {.\n    float radius;\n    float width() { return 2 * radius; }\n};\n\n\
        // Its area.\nfloat area(Ring ring,\n        float scale) {\n    // Hidden.\n#if ROUND\n    if (scale) { }\n#endif\n}\n",
    );
    assert_eq!((outline.summary, outline.includes), (vec!["Rings.".to_owned()], vec!["lib/math.hlsl".to_owned()]));
    assert_eq!(
        outline.declarations.join("\n"),
        "static const float RADII[2] = { ... };\n\n\
        struct Ring {\n    // In metres {.\n    float radius;\n    float width();\n};\n\n\
        // Its area.\nfloat area(Ring ring,\n        float scale);"
    );
}
