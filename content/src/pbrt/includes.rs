//! Measures what a scene's `Include` and `Import` directives expand to, before any of it is run.

use rustc_hash::FxHashMap;

use super::sources::Sources;
use super::syntax::Directive;
use crate::{Error, limits};

/// Refuses a scene whose files include each other in a cycle, too deeply or too often.
pub fn check_includes(sources: &Sources) -> Result<(), Error> {
    Survey { sources, measured: FxHashMap::default(), open_files: Vec::new(), repeated: 0 }
        .measure(&sources.main)
        .map(drop)
}

/// What a file holds, with all that it includes.
#[derive(Clone, Copy, Default)]
struct IncludedSize {
    /// Directives and parameters.
    statements: usize,
    includes: usize,
    /// The levels of files below it.
    depth: usize,
}

struct Survey<'a> {
    sources: &'a Sources,
    measured: FxHashMap<&'a str, IncludedSize>,
    open_files: Vec<&'a str>,
    /// The statements so far that come from including a file once more.
    repeated: usize,
}

impl<'a> Survey<'a> {
    fn measure(&mut self, directives: &'a [Directive]) -> Result<IncludedSize, Error> {
        let mut extent = IncludedSize::default();
        for directive in directives {
            extent.statements += 1 + directive.parameters.len();
            if !directive.is_include() {
                continue;
            }
            let included = self.included(directive)?;
            extent.statements += included.statements;
            extent.includes += 1 + included.includes;
            extent.depth = extent.depth.max(1 + included.depth);
            if extent.includes > limits::INCLUDES || extent.depth > limits::NESTING {
                return Err(too_many_files(directive));
            }
        }
        Ok(extent)
    }

    fn included(&mut self, include: &'a Directive) -> Result<IncludedSize, Error> {
        let name = &*include.names[0];
        if let Some(&extent) = self.measured.get(name) {
            self.repeated += extent.statements;
            if self.repeated > limits::REPEATED_STATEMENTS {
                return Err(include.location.error(format!(
                    "files that are included again repeat more than the limit of {} directives and parameters",
                    limits::REPEATED_STATEMENTS
                )));
            }
            return Ok(extent);
        }
        if self.open_files.contains(&name) {
            let chain = self.open_files.join(" -> ");
            return Err(include.location.error(format!("the files include each other in a cycle: {chain} -> {name}")));
        }
        if self.open_files.len() == limits::NESTING {
            return Err(too_many_files(include));
        }
        self.open_files.push(name);
        let extent = self.measure(&self.sources.included[name])?;
        self.open_files.pop();
        self.measured.insert(name, extent);
        Ok(extent)
    }
}

fn too_many_files(include: &Directive) -> Error {
    let limits = format!("{} deep and {} in all", limits::NESTING, limits::INCLUDES);
    include.location.error(format!("too many files are included: the limits are {limits}"))
}
