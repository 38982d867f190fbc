//! One step of the hybrid pipeline, and the ways to change it.

use std::cell::RefCell;
use std::rc::Rc;

use crate::Frame;

type StageFunction<Input, Made> = Rc<dyn Fn(&mut Frame, Input) -> Made>;

/// A function from one stage's signals to the next one's. It is the stock function until it is replaced or wrapped.
pub struct HybridStage<Input, Made> {
    /// What profiles call it.
    name: &'static str,
    stock: fn(&mut Frame, Input) -> Made,
    changed: Option<StageFunction<Input, Made>>,
}

impl<Input, Made> Clone for HybridStage<Input, Made> {
    fn clone(&self) -> Self {
        Self { name: self.name, stock: self.stock, changed: self.changed.clone() }
    }
}

impl<Input: 'static, Made: 'static> HybridStage<Input, Made> {
    pub(super) fn new(name: &'static str, stock: fn(&mut Frame, Input) -> Made) -> Self {
        Self { name, stock, changed: None }
    }

    /// Declares the stage's passes.
    pub fn run(&self, frame: &mut Frame, input: Input) -> Made {
        frame.in_stage(self.name, |frame| match &self.changed {
            Some(changed) => changed(frame, input),
            None => (self.stock)(frame, input),
        })
    }

    /// Runs `stage` in place of this one.
    pub fn replace(&mut self, stage: impl FnMut(&mut Frame, Input) -> Made + 'static) {
        let stage = RefCell::new(stage);
        self.changed = Some(Rc::new(move |frame, input| stage.borrow_mut()(frame, input)));
    }

    /// Runs `wrapper` in place of this stage, and hands it the stage as it is now, to [`run`](Self::run) if it likes.
    pub fn wrap(&mut self, mut wrapper: impl FnMut(&mut Frame, Input, &Self) -> Made + 'static) {
        let inner = self.clone();
        self.replace(move |frame, input| wrapper(frame, input, &inner));
    }

    /// Undoes every replacement and wrapper.
    pub fn reset(&mut self) {
        self.changed = None;
    }
}
