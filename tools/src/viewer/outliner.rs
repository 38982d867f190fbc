//! The list of entities: a tree, or those whose labels hold what is searched for.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use egui::{Align2, Id, Key, ScrollArea, Sense, TextEdit, TextStyle, Ui, vec2};
use hecs::Entity;
use lucerna_engine::{Name, Parent, Watcher, World};

use crate::editing::directory::{kind_of, label};
use crate::ui::widgets::ACCENT;

const ROW_HEIGHT: f32 = 18.0;
const INDENT: f32 = 12.0;
/// Rows deeper than this stand no further to the right.
const DEEPEST: u32 = 8;
/// A world that keeps changing is listed again only after this many times as long as listing it took.
const REST: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
struct OutlineRow {
    entity: Entity,
    depth: u32,
    has_children: bool,
}

/// What the user did to a row.
pub(super) enum OutlineChoice {
    Select(Entity),
    Frame(Entity),
}

pub(super) struct Outliner {
    search: String,
    expanded: HashSet<Entity>,
    rows: Vec<OutlineRow>,
    watcher: Watcher,
    /// When the rows are to be made again, if they are out of date.
    due: Option<Instant>,
    listing_time: Duration,
    /// The selection that the list was last scrolled to.
    revealed: Option<Entity>,
    pub wants_focus: bool,
}

impl Default for Outliner {
    fn default() -> Self {
        Self {
            search: String::new(),
            expanded: HashSet::new(),
            rows: Vec::new(),
            watcher: Watcher::default().of::<Name>().of::<Parent>(),
            due: Some(Instant::now()),
            listing_time: Duration::ZERO,
            revealed: None,
            wants_focus: false,
        }
    }
}

impl Outliner {
    /// `is_edited` says which entities to mark.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        selected: Option<Entity>,
        is_edited: impl Fn(Entity) -> bool,
    ) -> Option<OutlineChoice> {
        let is_confirmed = self.show_search(ui);
        let to_reveal = if std::mem::replace(&mut self.revealed, selected) == selected { None } else { selected };
        if let Some(entity) = to_reveal {
            self.expand_to(world, entity);
        }
        self.refresh(world);
        let mut choice = self.rows.first().filter(|_| is_confirmed).map(|row| OutlineChoice::Select(row.entity));
        if self.rows.is_empty() {
            ui.weak("Nothing has that name.");
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        let mut list = ScrollArea::vertical().auto_shrink(false);
        if let Some(index) = to_reveal.and_then(|entity| self.rows.iter().position(|row| row.entity == entity)) {
            list = list.vertical_scroll_offset((index as f32 * ROW_HEIGHT - ui.available_height() / 2.0).max(0.0));
        }
        list.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, visible| {
            for index in visible {
                let row = self.rows[index];
                let is_selected = selected == Some(row.entity);
                choice = self.show_row(ui, world, row, is_selected, is_edited(row.entity)).or(choice.take());
            }
        });
        choice
    }

    /// Says whether Enter was pressed there.
    fn show_search(&mut self, ui: &mut Ui) -> bool {
        let id = Id::new("outliner search");
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
            self.search.clear();
            self.due = Some(Instant::now());
        }
        let search = TextEdit::singleline(&mut self.search).id(id).hint_text("Search (Ctrl+F)");
        let search = ui.add(search.desired_width(f32::INFINITY));
        if search.changed() {
            self.due = Some(Instant::now());
        }
        search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        world: &World,
        row: OutlineRow,
        is_selected: bool,
        is_edited: bool,
    ) -> Option<OutlineChoice> {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
        let (painter, visuals, font) = (ui.painter_at(rect), ui.visuals(), TextStyle::Body.resolve(ui.style()));
        if is_selected || response.hovered() {
            let fill = if is_selected { visuals.selection.bg_fill } else { visuals.widgets.hovered.weak_bg_fill };
            painter.rect_filled(rect, 2.0, fill);
        }
        let color = if is_selected { visuals.selection.stroke.color } else { visuals.widgets.inactive.text_color() };
        let arrow = rect.left_center() + vec2(INDENT * (row.depth.min(DEEPEST) as f32 + 0.5), 0.0);
        if row.has_children {
            let sign = if self.expanded.contains(&row.entity) { "⏷" } else { "⏵" };
            painter.text(arrow, Align2::CENTER_CENTER, sign, font.clone(), visuals.weak_text_color());
        }
        painter.text(arrow + vec2(0.75 * INDENT, 0.0), Align2::LEFT_CENTER, label(world, row.entity), font, color);
        if is_edited {
            painter.circle_filled(rect.right_center() - vec2(INDENT, 0.0), 3.0, ACCENT);
        }

        let is_on_arrow =
            row.has_children && response.interact_pointer_pos().is_some_and(|at| at.x < arrow.x + 0.75 * INDENT);
        let response = response.on_hover_text(kind_of(world, row.entity));
        if response.clicked() && is_on_arrow {
            if !self.expanded.remove(&row.entity) {
                self.expanded.insert(row.entity);
            }
            self.due = Some(Instant::now());
            return None;
        }
        // A row that was clicked is in view already.
        self.revealed = if response.clicked() { Some(row.entity) } else { self.revealed };
        match response.double_clicked() {
            true => Some(OutlineChoice::Frame(row.entity)),
            false => response.clicked().then_some(OutlineChoice::Select(row.entity)),
        }
    }

    fn expand_to(&mut self, world: &World, entity: Entity) {
        let (mut seen, mut next) = (HashSet::new(), entity);
        while let Some(parent) =
            world.get::<Parent>(next).ok().map(|parent| parent.0).filter(|&parent| seen.insert(parent))
        {
            if self.expanded.insert(parent) {
                self.due = Some(Instant::now());
            }
            next = parent;
        }
    }

    fn refresh(&mut self, world: &mut World) {
        if !self.watcher.changes(world).is_empty() {
            self.due.get_or_insert(Instant::now() + REST * self.listing_time);
        }
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            let start = Instant::now();
            let search = self.search.trim().to_lowercase();
            self.rows = if search.is_empty() { tree(world, &self.expanded) } else { matches(world, &search) };
            self.listing_time = start.elapsed();
        }
    }
}

fn entities(world: &World) -> impl DoubleEndedIterator<Item = Entity> {
    (0..world.id_count()).filter_map(|id| world.entity(id))
}

/// The roots, and under each that is expanded its children, in the scene's order.
fn tree(world: &World, expanded: &HashSet<Entity>) -> Vec<OutlineRow> {
    let parents = world.view::<&Parent>();
    // By id, the first child of each entity and the next child of its parent. The roots are a list of their own.
    let count = world.id_count() as usize;
    let (mut first_child, mut next_sibling, mut first_root) = (vec![None; count], vec![None; count], None);
    for entity in entities(world).rev() {
        let parent = parents.get(entity).filter(|parent| world.contains(parent.0));
        let first = parent.map_or(&mut first_root, |parent| &mut first_child[parent.0.id() as usize]);
        next_sibling[entity.id() as usize] = first.replace(entity);
    }
    let (mut rows, mut to_list) = (Vec::new(), Vec::from_iter(first_root.map(|root| (root, 0))));
    while let Some((entity, depth)) = to_list.pop() {
        let child: Option<Entity> = first_child[entity.id() as usize];
        rows.push(OutlineRow { entity, depth, has_children: child.is_some() });
        to_list.extend(next_sibling[entity.id() as usize].map(|sibling| (sibling, depth)));
        to_list.extend(child.filter(|_| expanded.contains(&entity)).map(|child| (child, depth + 1)));
    }
    rows
}

/// Those whose labels hold `search`, which is in lower case. Any whose name is just that come first.
fn matches(world: &World, search: &str) -> Vec<OutlineRow> {
    let (mut exact, mut others) = (Vec::new(), Vec::new());
    for entity in entities(world) {
        let (label, row) = (label(world, entity).to_lowercase(), OutlineRow { entity, depth: 0, has_children: false });
        if label.split(" (").next() == Some(search) {
            exact.push(row);
        } else if label.contains(search) {
            others.push(row);
        }
    }
    [exact, others].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_follow_an_expanded_parent_and_a_search_finds_hidden_ones() {
        let mut world = World::new();
        let cart = world.spawn((Name("Cart".into()),));
        let road = world.spawn((Name("Road".into()),));
        let wheels = world.spawn((Name("Wheels".into()), Parent(cart)));
        let wheel = world.spawn((Name("Wheel".into()), Parent(wheels)));
        let listed = |rows: Vec<OutlineRow>| Vec::from_iter(rows.iter().map(|row| (row.entity, row.depth)));
        assert_eq!(listed(tree(&world, &HashSet::new())), [(cart, 0), (road, 0)]);
        assert_eq!(listed(tree(&world, &[cart, wheels].into())), [(cart, 0), (wheels, 1), (wheel, 2), (road, 0)]);
        assert_eq!(listed(matches(&world, "wheel")), [(wheel, 0), (wheels, 0)]);
    }
}
