//! Chooses one of a scene's animation clips, or of its material variants.

use crate::{Error, Scene, Unsupported, VariantObject};

impl Scene {
    /// Makes the clip with this name, or this number from 0, the scene's only one. Returns the number that it had.
    pub fn select_clip(&mut self, name_or_number: &str) -> Result<usize, Error> {
        let number = choose("clip", self.animations.iter().map(|clip| Some(&*clip.name)), name_or_number)?;
        self.animations = vec![self.animations.swap_remove(number)];
        Ok(number)
    }

    /// Gives the objects the materials of the variant with this name, or this number from 0, and adds what those lack
    /// to the unsupported features. Returns its number. Another variant may be chosen afterwards.
    pub fn select_variant(&mut self, name_or_number: &str) -> Result<usize, Error> {
        let number = choose("variant", self.variants.iter().map(|variant| Some(&*variant.name)), name_or_number)?;
        let variant = &self.variants[number];
        for VariantObject { node, geometry, look } in &variant.objects {
            if let Some(object) = self.nodes.get_mut(*node).and_then(|node| node.object.as_mut()) {
                *object = look.posed_as(geometry.clone(), object);
            }
        }
        add_new(&mut self.unsupported, &variant.unsupported);
        self.size_strokes();
        Ok(number)
    }
}

/// The number of the thing of this kind that has a name, or else that number itself.
pub(crate) fn choose<'a>(
    kind: &str,
    names: impl Iterator<Item = Option<&'a str>>,
    name_or_number: &str,
) -> Result<usize, Error> {
    let names = Vec::from_iter(names);
    let named = names.iter().position(|&name| name == Some(name_or_number));
    let numbered = name_or_number.parse().ok().filter(|&number| number < names.len());
    named.or(numbered).ok_or_else(|| {
        let known = if names.is_empty() { "none".into() } else { labels(names.into_iter()).join(", ") };
        Error::new(format!("{kind} \"{name_or_number}\""), format!("not found; the scene has {known}"))
    })
}

/// Each thing's number, and its name if it has one.
pub(crate) fn labels<'a>(names: impl Iterator<Item = Option<&'a str>>) -> Vec<String> {
    let label = |(number, name): (usize, Option<&str>)| match name {
        Some(name) => format!("{number} {name:?}"),
        None => number.to_string(),
    };
    names.enumerate().map(label).collect()
}

fn add_new(list: &mut Vec<Unsupported>, features: &[Unsupported]) {
    for feature in features {
        if !list.contains(feature) {
            list.push(feature.clone());
        }
    }
}
