//! Finds the line of an OBJ file that is at fault. It is run only on a file that gave reason to look.

use super::statements::{Statement, excerpt, statements};

/// The keyword of each list that a corner refers to, what it holds, and the numbers in an entry.
const LISTS: [(&str, &str, usize); 3] = [("v", "vertices", 3), ("vt", "texture coordinates", 2), ("vn", "normals", 3)];

/// The first line with a word that is not a number or an index that is out of range, and the cause.
pub fn first_fault(text: &str) -> Option<(usize, String)> {
    let list_of = |statement: &Statement| LISTS.iter().position(|list| list.0 == statement.keyword);
    let (mut totals, mut so_far) = ([0; 3], [0; 3]);
    for list in statements(text).filter_map(|statement| list_of(&statement)) {
        totals[list] += 1;
    }
    for statement in statements(text) {
        let checked = match list_of(&statement) {
            Some(list) => {
                so_far[list] += 1;
                check_numbers(&statement, LISTS[list].2)
            }
            None if matches!(statement.keyword, "f" | "l" | "p") => {
                statement.words().try_for_each(|corner| check_corner(corner, so_far, totals))
            }
            None if statement.keyword == "mtllib" && statement.name().is_empty() => Err("mtllib names no file".into()),
            None => Ok(()),
        };
        if let Err(cause) = checked {
            return Some((statement.line, cause));
        }
    }
    None
}

fn check_numbers(statement: &Statement, needed: usize) -> Result<(), String> {
    if let Some(word) = statement.words().find(|word| word.parse::<f64>().is_err()) {
        return Err(format!("{} is not a number", excerpt(word)));
    }
    match statement.words().count() {
        found if found < needed => Err(format!("\"{}\" needs {needed} numbers, not {found}", statement.keyword)),
        _ => Ok(()),
    }
}

/// A negative index counts back from the entries so far. Some exporters write 0 for an attribute that is absent.
fn check_corner(corner: &str, so_far: [u64; 3], totals: [u64; 3]) -> Result<(), String> {
    for (list, word) in corner.splitn(LISTS.len(), '/').enumerate() {
        let is_absent = matches!(word, "" | "0") || totals[list] == 0;
        if list > 0 && is_absent {
            continue;
        }
        let index: i64 = word.parse().map_err(|_| format!("{} is not an index", excerpt(word)))?;
        let count = if index < 0 { so_far[list] } else { totals[list] };
        if !(1..=count).contains(&index.unsigned_abs()) {
            return Err(format!("index {index} is out of range: there are {count} {}, counted from 1", LISTS[list].1));
        }
    }
    Ok(())
}
