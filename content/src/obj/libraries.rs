//! Finds an OBJ file's MTL libraries, and reads the materials that its faces use.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::materials::MtlDefinition;
use super::outline::{Mention, Outline};
use super::statements::{statements, text_of};
use crate::models::{MaterialRecipe, ModelContext};
use crate::{Error, files};

/// The materials by name. One that is not defined is reported, and has no entry.
pub fn read<'a>(outline: &'a Outline, context: &mut ModelContext) -> Result<FxHashMap<&'a str, MaterialRecipe>, Error> {
    let mentions = Vec::from_iter(outline.runs.iter().map(|run| &run.material).filter(|it| !it.name.is_empty()));
    let used = FxHashSet::from_iter(mentions.iter().map(|mention| &*mention.name));
    let (mut recipes, mut seen, mut is_complete) = (FxHashMap::default(), FxHashSet::default(), true);
    if used.is_empty() {
        return Ok(recipes);
    }
    let model = context.path;
    let place = |mention: &Mention| format!("{}:{}", model.display(), mention.line);
    let mut paths = Vec::new();
    for library in &outline.libraries {
        let found = find(&library.name, context);
        if found.is_empty() {
            let feature = format!("the missing material library \"{}\" (plain grey)", library.name);
            context.diagnostics.add(place(library), feature);
            is_complete = false;
        }
        paths.extend(found.into_iter().filter(|path| seen.insert(path.clone())));
    }
    if outline.libraries.is_empty() {
        paths.extend(namesake(context));
    }
    for path in paths {
        read_library(&path, &used, &mut recipes, context)?;
    }
    for mention in mentions.into_iter().filter(|it| is_complete && !recipes.contains_key(&*it.name)) {
        let text = format!("no material is named \"{}\" (plain grey)", mention.name);
        context.diagnostics.warn(place(mention), text);
    }
    Ok(recipes)
}

/// The files of one `mtllib`, which is a name that may hold spaces, or else a list of names.
fn find(names: &str, context: &ModelContext) -> Vec<PathBuf> {
    let find_one = |name: &str| {
        let name = name.trim_matches('"');
        context.folder.find(name).or_else(|| context.folder.find(files::bare_name(name)))
    };
    let listed = || names.split_ascii_whitespace().map(find_one).collect::<Option<Vec<_>>>();
    find_one(names).map(|path| vec![path]).or_else(listed).unwrap_or_else(|| Vec::from_iter(namesake(context)))
}

/// The library that is named as the model is. People rename both files, and not the name within.
fn namesake(context: &ModelContext) -> Option<PathBuf> {
    context.folder.find(&format!("{}.mtl", context.path.file_stem()?.to_str()?))
}

/// The first definition of a name counts.
fn read_library<'a>(
    path: &Path,
    used: &FxHashSet<&'a str>,
    recipes: &mut FxHashMap<&'a str, MaterialRecipe>,
    context: &mut ModelContext,
) -> Result<(), Error> {
    let bytes = files::read(path).map_err(|cause| Error::new(path.display(), cause))?;
    let text = text_of(&bytes);
    let is_from_blender = text.starts_with("# Blender");
    let mut statements = statements(&text).peekable();
    while let Some(start) = statements.next() {
        let name = used.get(start.name()).filter(|it| start.keyword == "newmtl" && !recipes.contains_key(**it));
        let Some(&name) = name else { continue };
        let mut definition = MtlDefinition::new(path, is_from_blender);
        while let Some(statement) = statements.next_if(|statement| statement.keyword != "newmtl") {
            definition.add(&statement, context)?;
        }
        let place = format!("{}:{}", path.display(), start.line);
        context.budget().charge_array::<[MaterialRecipe; 2]>(1).map_err(|cause| Error::new(&place, cause))?;
        recipes.insert(name, definition.recipe(name, place, &mut context.diagnostics));
    }
    Ok(())
}
