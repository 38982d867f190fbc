//! Shows, reads and writes one type of component, by the list of its fields.

use std::rc::Rc;

use egui::Ui;
use hecs::{Component, Entity};
use lucerna_engine::World;

use super::fields::{Fields, Purpose, Values};
use crate::ui::widgets::table;

/// Lists the fields of an entity's component, and stores it if they changed.
type Visit = Rc<dyn Fn(&mut World, Entity, &mut Fields)>;
type Test = fn(&World, Entity) -> bool;

#[derive(Clone)]
pub(crate) struct Inspector {
    /// What the viewer and saved files call the component.
    pub title: String,
    visit: Visit,
    has_component: Test,
}

impl Inspector {
    pub fn new<C: Component + Clone>(title: &str, list: impl Fn(&mut Fields, &mut C) + 'static) -> Self {
        // It works on a copy, so that the world sees a change, and the path tracer restarts, only when there is one.
        let visit = move |world: &mut World, entity, fields: &mut Fields| {
            let Ok(mut copy) = world.get::<C>(entity).map(|component| C::clone(&component)) else { return };
            list(fields, &mut copy);
            if fields.has_changed
                && let Ok(component) = world.get_mut::<C>(entity)
            {
                *component = copy;
            }
        };
        Self {
            title: title.into(),
            visit: Rc::new(visit),
            has_component: |world, entity| world.get::<C>(entity).is_ok(),
        }
    }

    pub fn applies_to(&self, world: &World, entity: Entity) -> bool {
        (self.has_component)(world, entity)
    }

    /// Adds a table of widgets. `length` is typical of the view, in world units.
    pub fn show(&self, ui: &mut Ui, world: &mut World, entity: Entity, length: f32) {
        table(ui, &self.title, |ui| (self.visit)(world, entity, &mut Fields::new(Purpose::Show(ui), length)));
    }

    /// Nothing, if the entity has no such component.
    pub fn read(&self, world: &mut World, entity: Entity) -> Values {
        let mut values = Values::new();
        (self.visit)(world, entity, &mut Fields::new(Purpose::Read(&mut values), 1.0));
        values
    }

    /// Sets fields to values that they have had before, which may lie outside their widgets' ranges.
    pub fn write(&self, world: &mut World, entity: Entity, values: &Values) {
        self.write_checked(world, entity, values).ok();
    }

    /// Sets fields to values from a file. Returns those that name no field, or what is wrong with one.
    pub fn write_checked(&self, world: &mut World, entity: Entity, values: &Values) -> Result<Values, String> {
        let mut unknown = values.clone();
        let mut fields = Fields::new(Purpose::Write(&mut unknown), 1.0);
        (self.visit)(world, entity, &mut fields);
        match fields.faults.into_iter().next() {
            Some(fault) => Err(format!("{}: {fault}", self.title)),
            None => Ok(unknown),
        }
    }
}
