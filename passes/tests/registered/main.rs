//! A user's procedural shape and light, against the stock ones and against closed forms.

mod images;
#[path = "../tracing/rays.rs"]
mod rays;
mod shapes;
mod types;
