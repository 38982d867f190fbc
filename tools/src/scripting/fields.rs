//! Reads and sets the fields that the viewer's inspectors list, for many entities at a time.

use anyhow::{Result, bail, ensure};
use hecs::Entity;
use toml::Value;

use super::OpenRenderer;
use crate::editing::fields::Values;
use crate::editing::inspector::Inspector;
use crate::usage_error::UsageError;

/// The numbers of a field. A flag is 0 or 1.
pub type FieldValue = Vec<f64>;

impl OpenRenderer {
    /// The fields of one entity's `component`, such as `Material`. Their names are the viewer's, as identifiers in lower
    /// case: `base_colour`.
    pub fn fields(&mut self, id: u32, component: &str) -> Result<Vec<(String, FieldValue)>> {
        let (entity, inspector) = (self.entities(&[id])?[0], self.inspector(component)?);
        let values = self.read_fields(&inspector, entity)?;
        Ok(values.iter().map(|(name, value)| (identifier(name), numbers_of(value))).collect())
    }

    /// Sets some fields of each entity's `component`. A field has one value for each entity, or one for all. After an error,
    /// no field has changed.
    pub fn set_fields(&mut self, ids: &[u32], component: &str, fields: &[(String, Vec<FieldValue>)]) -> Result<()> {
        let (entities, inspector) = (self.entities(ids)?, self.inspector(component)?);
        for (name, values) in fields {
            let problem = || format!("`{name}` has {} values, for {} entities", values.len(), ids.len());
            ensure!(values.len() == 1 || values.len() == ids.len(), UsageError(problem()));
        }
        let mut edits = Vec::new();
        for (index, &entity) in entities.iter().enumerate() {
            let before = self.read_fields(&inspector, entity)?;
            let own = fields.iter().map(|(name, values)| (&**name, &values[index.min(values.len() - 1)]));
            edits.push((entity, edited(&before, own, component)?, before));
        }
        let world = &mut self.session.world;
        for (index, (entity, after, _)) in edits.iter().enumerate() {
            if let Err(fault) = inspector.write_checked(world, *entity, after) {
                for (entity, after, before) in &mut edits[..=index] {
                    before.retain(|name, _| after.contains_key(name));
                    inspector.write(world, *entity, before);
                }
                bail!(UsageError(format!("entity {}: {fault}", ids[index])));
            }
        }
        Ok(())
    }

    fn inspector(&self, title: &str) -> Result<Inspector> {
        let all = &self.session.app.inspectors;
        let unknown = || UsageError::unknown("component", title, all.iter().map(|inspector| &*inspector.title));
        Ok(all.iter().find(|inspector| inspector.title == title).ok_or_else(unknown)?.clone())
    }

    fn read_fields(&mut self, inspector: &Inspector, entity: Entity) -> Result<Values> {
        let world = &mut self.session.world;
        let problem = || format!("entity {} has no {}", entity.id(), inspector.title);
        ensure!(inspector.applies_to(world, entity), UsageError(problem()));
        Ok(inspector.read(world, entity))
    }
}

/// The values to write, by the viewer's names, to a component that has the fields `before`.
fn edited<'a>(
    before: &Values,
    fields: impl Iterator<Item = (&'a str, &'a FieldValue)>,
    component: &str,
) -> Result<Values> {
    let mut after = Values::new();
    for (given, numbers) in fields {
        let Some((name, old)) = before.iter().find(|(name, _)| identifier(name) == given) else {
            let known = Vec::from_iter(before.keys().map(|name| identifier(name)));
            bail!(UsageError::unknown(&format!("field of this {component}"), given, known.iter().map(|name| &**name)));
        };
        let due = numbers_of(old).len();
        ensure!(numbers.len() == due, UsageError(format!("`{given}` takes {due} numbers, not {}", numbers.len())));
        let new = shaped_like(old, &mut numbers.iter().copied());
        // As in the viewer, a roughness that is the same in both directions stays so.
        let across = format!("{name} across");
        if before.get(&across) == Some(old) {
            after.entry(across).or_insert_with(|| new.clone());
        }
        after.insert(name.clone(), new);
    }
    Ok(after)
}

fn identifier(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "_")
}

fn numbers_of(value: &Value) -> FieldValue {
    match value {
        Value::Array(values) => values.iter().flat_map(numbers_of).collect(),
        &Value::Float(number) => vec![number],
        &Value::Integer(number) => vec![number as f64],
        &Value::Boolean(flag) => vec![flag.into()],
        _ => Vec::new(),
    }
}

/// The inverse of [`numbers_of`], for a value of the same type as `model`.
fn shaped_like(model: &Value, numbers: &mut impl Iterator<Item = f64>) -> Value {
    match model {
        Value::Array(values) => Value::Array(values.iter().map(|value| shaped_like(value, numbers)).collect()),
        Value::Float(_) => Value::Float(numbers.next().unwrap_or_default()),
        Value::Integer(_) => Value::Integer(numbers.next().unwrap_or_default() as i64),
        Value::Boolean(_) => Value::Boolean(numbers.next() != Some(0.0)),
        other => other.clone(),
    }
}
