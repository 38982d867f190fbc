//! What a lone shader's text says about how to run it: the libraries that it includes, and its `#pragma` lines.

use std::ops::RangeInclusive;

use glam::{UVec2, UVec3};
use lucerna_framegraph::ShaderFile;

#[derive(Default)]
pub(super) struct PostOutline {
    pub traces: bool,
    pub samples_lights: bool,
    pub has_trace_kernel: bool,
    /// Whether its kernel takes a single index.
    is_linear: bool,
    /// The writable images whose texels are declared with three channels, which the compiled shader does not show.
    pub three_channel_images: Vec<String>,
    threads: Option<UVec3>,
    sizes: Vec<(String, UVec3)>,
    ranges: Vec<(String, RangeInclusive<f32>)>,
}

impl PostOutline {
    /// `files` are the shader and its includes.
    pub fn of(files: &[ShaderFile]) -> Result<Self, String> {
        let includes = |start: &str| files.iter().any(|file| file.path.starts_with(start));
        let mut outline =
            Self { traces: includes("lib/trace.hlsl"), samples_lights: includes("lib/light"), ..Self::default() };
        let mut words = Vec::new();
        for file in files.iter().filter(|file| !file.is_stock && !file.path.starts_with("lib/")) {
            let code = without_comments(&file.text);
            for (number, line) in (1..).zip(code.lines()) {
                outline.read_pragma(line).map_err(|problem| format!("{}:{number}: {problem}", file.name))?;
            }
            let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
            words.extend(code.split(is_separator).filter(|word| !word.is_empty()).map(String::from));
        }
        for three in words.windows(3) {
            outline.has_trace_kernel |= three[0] == "TRACE_KERNEL";
            match [0, 1, 2].map(|index| &*three[index]) {
                ["TRACE_KERNEL", "uint", _] | ["uint", _, "SV_DispatchThreadID"] => outline.is_linear = true,
                [kind, texel, name] if kind.starts_with("RWTexture") && texel.ends_with('3') => {
                    outline.three_channel_images.push(name.into());
                }
                _ => {}
            }
        }
        if outline.has_trace_kernel && !outline.traces {
            return Err(format!("{} uses TRACE_KERNEL, which comes from #include \"lib/trace.hlsl\"", files[0].name));
        }
        Ok(outline)
    }

    /// One for each pixel, unless the shader says otherwise.
    pub fn threads(&self, pixels: UVec2) -> UVec3 {
        let each_pixel = if self.is_linear { UVec3::new(pixels.element_product(), 1, 1) } else { pixels.extend(1) };
        self.threads.unwrap_or(each_pixel)
    }

    /// The texels or elements of one of the shader's own resources.
    pub fn size_of(&self, resource: &str, pixels: UVec2) -> UVec3 {
        let own = self.sizes.iter().find(|(name, _)| name == resource).map(|(_, size)| *size);
        own.or(self.threads).unwrap_or(pixels.extend(1))
    }

    /// The range of a setting such as `tints[1].x`, which may be given for it or for all of `tints`.
    pub fn range_of(&self, setting: &str) -> Option<RangeInclusive<f32>> {
        let covers =
            |name: &str| setting.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        self.ranges.iter().rev().find(|(name, _)| covers(name)).map(|(_, range)| range.clone())
    }

    /// Any other line is left to the compiler.
    fn read_pragma(&mut self, line: &str) -> Result<(), String> {
        let Some(directive) = line.trim_start().strip_prefix('#') else { return Ok(()) };
        match Vec::from_iter(directive.split_whitespace())[..] {
            ["pragma", "threads", ref counts @ ..] => {
                let problem = "expected one to three counts above 0, as in `#pragma threads 64 64`";
                self.threads = Some(parse_size(counts).ok_or(problem)?);
            }
            ["pragma", "size", ref rest @ ..] => {
                let problem = "expected a name and one to three counts above 0, as in `#pragma size bins 256`";
                let (name, counts) = rest.split_first().ok_or(problem)?;
                self.sizes.push((name.to_string(), parse_size(counts).ok_or(problem)?));
            }
            ["pragma", "range", ref rest @ ..] => {
                let problem = "expected a name, a lowest and a highest value, as in `#pragma range strength 0 1`";
                self.ranges.push(parse_range(rest).ok_or(problem)?);
            }
            _ => {}
        }
        Ok(())
    }
}

fn parse_size(counts: &[&str]) -> Option<UVec3> {
    let mut size = [1; 3];
    for (axis, count) in counts.iter().enumerate() {
        *size.get_mut(axis)? = count.parse().ok().filter(|&count| count > 0)?;
    }
    (!counts.is_empty()).then_some(size.into())
}

fn parse_range(words: &[&str]) -> Option<(String, RangeInclusive<f32>)> {
    let [name, low, high] = words else { return None };
    let (low, high): (f32, f32) = (low.parse().ok()?, high.parse().ok()?);
    (low <= high && (high - low).is_finite()).then(|| (name.to_string(), low..=high))
}

/// Each line keeps its number.
fn without_comments(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source);
    while let Some(slash) = rest.find('/') {
        code += &rest[..slash];
        rest = &rest[slash..];
        if rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if let Some(opened) = rest.strip_prefix("/*") {
            let (comment, after) = opened.split_once("*/").unwrap_or((opened, ""));
            code.push(' ');
            code.extend(comment.matches('\n'));
            rest = after;
        } else {
            code.push('/');
            rest = &rest[1..];
        }
    }
    code + rest
}

#[cfg(test)]
mod tests {
    use glam::{uvec2, uvec3};

    use super::*;

    fn outline(text: &str) -> Result<PostOutline, String> {
        PostOutline::of(&[ShaderFile {
            path: "a.hlsl".into(),
            name: "a.hlsl".into(),
            text: text.into(),
            is_stock: false,
        }])
    }

    #[test]
    fn pragmas_in_comments_do_not_count() {
        let found = outline("/*\n#pragma threads 9 */\n# pragma size bins 2 3 // 4\n#pragma range tint -1 2").unwrap();
        let pixels = uvec2(8, 6);
        assert_eq!([found.threads(pixels), found.size_of("bins", pixels)], [uvec3(8, 6, 1), uvec3(2, 3, 1)]);
        assert_eq!([found.range_of("tint.x"), found.range_of("tinted")], [Some(-1.0..=2.0), None]);
    }

    #[test]
    fn a_wrong_pragma_is_named_by_its_line() {
        for wrong in ["threads", "threads 0", "threads 1 2 3 4", "size 4", "size a -1", "range a 2 1", "range a 0 inf"]
        {
            let problem = outline(&format!("/* one\n two */\n#pragma {wrong}")).err().unwrap();
            assert!(problem.starts_with("a.hlsl:3: expected"), "{problem}");
        }
    }
}
