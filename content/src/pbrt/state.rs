//! pbrt's graphics state, and the blocks that save and restore it.
//!
//! As in pbrt-v3, attributes and transforms have a stack each. So blocks need not nest: an end takes what is on top.

use std::sync::Arc;

use super::Version;
use super::description::{Appearance, Description, Reference};
use super::entity::Inherited;
use super::names::Namespace;
use super::report::PbrtReport;
use super::syntax::Keyword;
use super::transforms::CurrentTransform;
use crate::{Error, limits};

/// What an attribute block restores, beside the transform.
#[derive(Clone, Default)]
pub struct BlockAttributes<'a> {
    pub appearance: Appearance<'a>,
    pub inherited: Arc<Inherited<'a>>,
}

/// The state at one point of a scene.
#[derive(Default)]
pub struct GraphicsState<'a> {
    pub attributes: BlockAttributes<'a>,
    pub transform: CurrentTransform,
    /// The `ObjectBegin` block that is open.
    pub prototype: Option<usize>,
    /// The directives that opened the blocks around this point, and what each saved.
    saved_attributes: Vec<(Reference<'a>, BlockAttributes<'a>)>,
    saved_transforms: Vec<(Reference<'a>, CurrentTransform)>,
    /// pbrt-v4 warns only of the first.
    has_had_transform_block: bool,
}

impl<'a> GraphicsState<'a> {
    /// Carries out `AttributeBegin`, `TransformBegin` or `ObjectBegin`.
    pub fn open(
        &mut self,
        opener: Reference<'a>,
        description: &mut Description<'a>,
        report: &mut PbrtReport,
    ) -> Result<(), Error> {
        let Reference(directive, order) = opener;
        let fault = |cause: &str| directive.location.error(cause);
        if self.saved_transforms.len().max(self.saved_attributes.len()) == limits::BLOCK_NESTING {
            return Err(fault(&format!("blocks are nested deeper than the limit of {}", limits::BLOCK_NESTING)));
        }
        self.saved_transforms.push((opener, self.transform));
        match (directive.keyword, report.version) {
            (Keyword::TransformBegin, Version::V3) => return Ok(()),
            (Keyword::TransformBegin, Version::V4) if !self.has_had_transform_block => {
                self.has_had_transform_block = true;
                report.warn(fault("TransformBegin is deprecated"), "read as AttributeBegin");
            }
            (Keyword::ObjectBegin, _) => {
                if self.prototype.replace(description.prototypes).is_some() {
                    report.tolerate(fault("an object cannot be defined inside another"), "the other ends here")?;
                }
                description.names.define(Namespace::Object, &directive.names[0], order, description.prototypes);
                description.prototypes += 1;
            }
            _ => {}
        }
        self.saved_attributes.push((opener, self.attributes.clone()));
        Ok(())
    }

    /// Carries out `AttributeEnd`, `TransformEnd` or `ObjectEnd`.
    pub fn close(
        &mut self,
        Reference(closer, order): Reference<'a>,
        description: &mut Description<'a>,
        report: &mut PbrtReport,
    ) -> Result<(), Error> {
        let keyword = closer.keyword;
        let ends_object = keyword == Keyword::ObjectEnd;
        if ends_object && self.prototype.take().is_none() {
            report.tolerate(closer.location.error("ObjectEnd has no ObjectBegin"), "read as AttributeEnd")?;
        }
        if keyword == Keyword::TransformEnd && report.version == Version::V3 {
            match self.saved_transforms.pop() {
                Some((_, transform)) => self.transform = transform,
                None => report.warn(closer.location.error("TransformEnd has no TransformBegin"), "ignored"),
            }
            return Ok(());
        }
        let Some((Reference(opener, start), attributes)) = self.saved_attributes.pop() else {
            report.warn(closer.location.error(format!("{keyword:?} has no block to close")), "ignored");
            return Ok(());
        };
        if ends_object != (opener.keyword == Keyword::ObjectBegin) && report.version == Version::V4 {
            let cause = format!("{keyword:?} does not match the {:?} at {}", opener.keyword, opener.location);
            return Err(closer.location.error(cause));
        }
        self.attributes = attributes;
        self.transform = self.saved_transforms.pop().map_or(self.transform, |(_, transform)| transform);
        description.names.close_block(start, order);
        Ok(())
    }

    /// Reports the blocks that are still open at the end of the scene.
    pub fn check_closed(&self, report: &mut PbrtReport) -> Result<(), Error> {
        let attributes = self.saved_attributes.iter().map(|(opener, _)| opener);
        let transforms = self.saved_transforms.iter().map(|(opener, _)| opener).skip(self.saved_attributes.len());
        for Reference(opener, _) in attributes.chain(transforms).collect::<Vec<_>>().into_iter().rev() {
            let fault = opener.location.error(format!("this {:?} is never closed", opener.keyword));
            report.tolerate(fault, "it ends with the scene")?;
        }
        Ok(())
    }
}
