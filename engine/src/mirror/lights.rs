//! Lists the lights that have no surface, with their world transforms.

use glam::Affine3A;
use lucerna_content::Light;

use super::hierarchy::Placements;
use crate::IdSet;

/// Every [`Light`], in the order of the entities' ids.
#[derive(Default)]
pub(super) struct PlacedLights {
    pub list: Vec<(Light, Affine3A)>,
    /// The id of each light in `list`.
    order: Vec<u32>,
    /// The same ids, and those of lights that are left out because their transform is not finite.
    ids: IdSet,
}

impl PlacedLights {
    /// Catches up with the entities that moved or were `edited`, and returns whether any light changed.
    pub fn update(&mut self, placements: &Placements<'_>, edited: &IdSet) -> bool {
        let lights = placements.world.view::<&Light>();
        let light_of = |id: u32| lights.get(placements.world.entity(id)?);
        let mut touched = edited.par_filter(|id| self.ids.contains(id) || light_of(id).is_some());
        let moved = |&id: &u32| self.place_of(id).is_none_or(|index| self.list[index].1 != placements.of_id(id));
        touched.extend(placements.moved.intersection(&self.ids).filter(moved));
        let placed = |id: u32| Some((light_of(id)?.clone(), placements.of_id(id))).filter(|(_, at)| at.is_finite());
        for &id in &touched {
            if let Some((index, light)) = self.place_of(id).zip(placed(id)) {
                self.list[index] = light;
                continue;
            }
            let mut ids = IdSet::default();
            ids.extend(self.ids.iter().chain(touched.iter().copied()).filter(|&id| light_of(id).is_some()));
            (self.order, self.list) = ids.iter().filter_map(|id| Some((id, placed(id)?))).unzip();
            self.ids = ids;
            break;
        }
        !touched.is_empty()
    }

    fn place_of(&self, id: u32) -> Option<usize> {
        self.order.binary_search(&id).ok()
    }
}
