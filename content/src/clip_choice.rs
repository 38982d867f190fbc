//! Chooses one of a scene's animation clips.

use crate::{Error, Scene};

impl Scene {
    /// Makes the clip with this name, or this number from 0, the scene's only one. Returns the number that it had.
    pub fn select_clip(&mut self, name_or_number: &str) -> Result<usize, Error> {
        let named = self.animations.iter().position(|clip| clip.name == name_or_number);
        let numbered = name_or_number.parse().ok().filter(|&number| number < self.animations.len());
        let Some(number) = named.or(numbered) else {
            let labels = self.animations.iter().enumerate().map(|(number, clip)| format!("{number} {:?}", clip.name));
            let known = if self.animations.is_empty() { "none".into() } else { Vec::from_iter(labels).join(", ") };
            return Err(Error::new(format!("clip \"{name_or_number}\""), format!("not found; the scene has {known}")));
        };
        self.animations = vec![self.animations.swap_remove(number)];
        Ok(number)
    }
}
