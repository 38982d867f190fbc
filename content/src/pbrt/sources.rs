//! Parses a scene file and all that it includes, in parallel, and tells its version.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Directive, Keyword};
use super::{Version, parser};
use crate::files::Folder;
use crate::{Error, files};

/// The parsed files of a scene.
pub struct Sources {
    /// What relative paths start from, in included files too.
    pub folder: Folder,
    pub path: PathBuf,
    pub main: Vec<Directive>,
    /// Each included file, by the name that it was included under.
    pub included: FxHashMap<Box<str>, Vec<Directive>>,
}

impl Sources {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let folder = Folder::around(path);
        let mut sources =
            Self { folder, path: path.to_owned(), main: parse_file(path, bytes)?, included: FxHashMap::default() };
        let mut known = FxHashSet::default();
        let mut wave = sources.parse_included(&sources.main, &mut known)?;
        while !wave.is_empty() {
            let next = sources.parse_included(wave.iter().flat_map(|(_, directives)| directives), &mut known)?;
            sources.included.extend(std::mem::replace(&mut wave, next));
        }
        Ok(sources)
    }

    /// Parses the files that these directives include and that are not yet `known`.
    fn parse_included<'a>(
        &self,
        directives: impl IntoIterator<Item = &'a Directive>,
        known: &mut FxHashSet<Box<str>>,
    ) -> Result<Vec<ParsedFile>, Error> {
        let includes = directives.into_iter().filter(|it| matches!(it.keyword, Keyword::Include | Keyword::Import));
        let new: Vec<_> = includes.filter(|include| known.insert(include.names[0].clone())).collect();
        let parse = |include: &Directive| {
            let path = self.folder.resolve(&include.names[0]);
            let bytes =
                files::read(&path).map_err(|cause| include.location.error(format!("{}: {cause}", path.display())));
            Ok((include.names[0].clone(), parse_file(&path, &bytes?)?))
        };
        // Collecting twice reports the first error in the file, and not the first that a thread finds.
        new.into_par_iter().map(parse).collect::<Vec<_>>().into_iter().collect()
    }

    /// The version of pbrt that the scene was written for. With no sign of either, it is version 4.
    pub fn version(&self) -> Version {
        let directives = self.main.iter().chain(self.included.values().flatten());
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
}

type ParsedFile = (Box<str>, Vec<Directive>);

fn parse_file(path: &Path, bytes: &[u8]) -> Result<Vec<Directive>, Error> {
    parser::parse(&files::text(bytes), path.display().to_string().into())
}
