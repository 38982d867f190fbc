//! An FBX file as text, and the same in binary.

use base64::prelude::*;

/// It names the image `a.png`. Each of its lines opens a node, closes one, or holds a whole one.
pub const FBX: &str = include_str!("../../scenes/everything.fbx");

/// A record of this many zeros ends a list of nodes.
const END: [u8; 13] = [0; 13];

/// The binary form of a text that is laid out as [`FBX`] is.
pub fn binary_fbx(text: &str) -> Vec<u8> {
    let mut bytes = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400u32.to_le_bytes()].concat();
    let mut open = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with(';')) {
        if let Some((name, rest)) = line.split_once(':') {
            let values = values(name, rest.trim_end_matches('{').trim());
            open.push(bytes.len());
            bytes.extend([0, values.len() as u32, values.concat().len() as u32].map(u32::to_le_bytes).as_flattened());
            bytes.push(name.len() as u8);
            bytes.extend(name.bytes().chain(values.concat()));
        } else {
            bytes.extend(END);
        }
        if !line.ends_with('{') {
            let (start, end) = (open.pop().unwrap(), bytes.len() as u32);
            bytes[start..start + 4].copy_from_slice(&end.to_le_bytes());
        }
    }
    [&bytes[..], &END].concat()
}

fn values(name: &str, text: &str) -> Vec<Vec<u8>> {
    let counted = |kind: &[u8], data: &[u8]| [kind, &(data.len() as u32).to_le_bytes(), data].concat();
    if let Some((_, array)) = text.split_once("{ a:") {
        let numbers = Vec::from_iter(array.trim_matches([' ', '}']).split(',').map(|it| it.parse::<f64>().unwrap()));
        let is_real = array.contains('.');
        let data = numbers.iter().flat_map(|&it| if is_real { it.to_le_bytes() } else { (it as i64).to_le_bytes() });
        let head = [if is_real { b"d" } else { b"l" }, &(numbers.len() as u32).to_le_bytes()[..], &[0; 4]].concat();
        return vec![counted(&head, &Vec::from_iter(data))];
    }
    let value = |word: &str| match (word.parse::<i64>(), word.parse::<f64>(), word.trim_matches('"')) {
        (Ok(whole), ..) => [&b"L"[..], &whole.to_le_bytes()].concat(),
        (_, Ok(real), _) => [&b"D"[..], &real.to_le_bytes()].concat(),
        (.., string) if name == "Content" => counted(b"R", &BASE64_STANDARD.decode(string).unwrap()),
        (.., string) => counted(b"S", Vec::from_iter(string.rsplit("::")).join("\0\x01").as_bytes()),
    };
    text.split(", ").filter(|word| !word.is_empty()).map(value).collect()
}
