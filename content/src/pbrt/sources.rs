//! Parses a scene file and all that it includes, in parallel, and tells its version.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Version;
use super::foreign::foreign_format;
use super::parser::{self, ParsedFile, Slip};
use super::report::PbrtReport;
use super::screening::screen;
use super::syntax::{Directive, Keyword};
use crate::files::Folder;
use crate::{Error, files};

/// The parsed and screened files of a scene.
pub struct Sources {
    /// What relative paths start from, in included files too.
    pub folder: Folder,
    pub path: PathBuf,
    pub main: Vec<Directive>,
    /// Each included file, by the name that it was included under.
    pub included: FxHashMap<Box<str>, Vec<Directive>>,
}

impl Sources {
    /// The files, and the start of the report on them, which has their version.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<(Self, PbrtReport), Error> {
        let folder = Folder::around(path);
        // The main file comes first, and then each level of included files.
        let mut files = vec![(Box::default(), parse_file(path, bytes, &folder)?)];
        let (mut known, mut searched) = (FxHashSet::default(), 0);
        while searched < files.len() {
            let directives = files[searched..].iter().flat_map(|(_, file)| &file.directives);
            let includes = directives.filter(|it| it.is_include() && known.insert(it.names[0].clone())).collect();
            let level = parse_included(includes, &folder)?;
            searched = files.len();
            files.extend(level);
        }

        let version = version_of(files.iter().flat_map(|(_, file)| &file.directives));
        let mut report = PbrtReport { version, diagnostics: Default::default() };
        for (_, file) in &mut files {
            file.slips.drain(..).try_for_each(|slip| report.tolerate(slip.fault, slip.outcome))?;
            screen(&mut file.directives, &mut report)?;
        }
        let main = files.swap_remove(0).1.directives;
        let included = files.into_iter().map(|(name, file)| (name, file.directives)).collect();
        Ok((Self { folder, path: path.to_owned(), main, included }, report))
    }
}

fn parse_included(includes: Vec<&Directive>, folder: &Folder) -> Result<Vec<(Box<str>, ParsedFile)>, Error> {
    let parse = |include: &Directive| {
        let path = folder.resolve(&include.names[0]);
        let fault = |cause| include.location.error(format!("\"{}\": {cause}", path.display()));
        let file = match files::read(&path) {
            Ok(bytes) => parse_file(&path, &bytes, folder)?,
            Err(files::ReadFault::TooLarge(cause)) => return Err(fault(cause)),
            Err(files::ReadFault::Unreadable(cause)) => {
                ParsedFile { directives: Vec::new(), slips: vec![Slip { fault: fault(cause), outcome: "left out" }] }
            }
        };
        Ok((include.names[0].clone(), file))
    };
    // Collecting twice reports the first error in the file, and not the first that a thread finds.
    includes.into_par_iter().map(parse).collect::<Vec<_>>().into_iter().collect()
}

fn parse_file(path: &Path, bytes: &[u8], folder: &Folder) -> Result<ParsedFile, Error> {
    let text = files::text(bytes);
    if !parser::starts_with_directive(&text)
        && let Some(cause) = foreign_format(path, bytes)
    {
        return Err(Error::new(path.display(), cause));
    }
    parser::parse(&text, path.display().to_string().into(), &folder.budget)
}

/// The version of pbrt that a scene was written for. With no sign of either, it is version 4.
fn version_of<'a>(directives: impl Iterator<Item = &'a Directive>) -> Version {
    // Stronger signs sort first.
    let sign = |directive: &Directive| match (directive.keyword, directive.names.first().map(|name| &**name)) {
        (Keyword::Film, Some("image")) => Some((0, Version::V3)),
        (Keyword::Film, Some("rgb" | "gbuffer" | "spectral")) => Some((0, Version::V4)),
        (Keyword::WorldEnd, _) => Some((1, Version::V3)),
        (Keyword::Material, Some("matte" | "plastic" | "glass" | "mirror" | "metal" | "substrate" | "uber")) => {
            Some((2, Version::V3))
        }
        _ => None,
    };
    directives.filter_map(sign).min().map_or(Version::V4, |(_, version)| version)
}
