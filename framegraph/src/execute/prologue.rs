//! What comes before a frame's first pass: it fills the objects that are new, which nothing can be using yet.

use ash::vk::{BufferUsageFlags, ImageLayout, ImageUsageFlags};
use glam::Vec4;

use super::commands::transition;
use super::{Recorder, TRANSFER_WRITE};
use crate::compile::{Scope, Subresources};
use crate::declare::Storage;
use crate::declare::pass::Stages;
use crate::{DeviceImage, Result};

impl Recorder<'_> {
    pub(super) fn prologue(&mut self) -> Result<()> {
        let (plan, calls) = (&self.planned.compiled.plan, &self.planned.calls);
        let textures: Vec<_> = self
            .graph
            .textures
            .iter()
            .filter_map(|upload| Some((upload.texture.0.as_ref()?, &upload.levels)))
            .collect();
        let is_uploaded = |image: &DeviceImage| textures.iter().any(|(texture, _)| texture.0.raw == image.0.raw);
        let (mut images, mut buffers) = (Vec::new(), Vec::new());
        for (declared, _) in self.graph.resources.iter().zip(&plan.lifetimes).filter(|(_, life)| life.is_some()) {
            match &declared.storage {
                Storage::Image(image) if image.0.history.needs_zeroing() && !is_uploaded(image) => images.push(image),
                Storage::Buffer(buffer) if buffer.0.history.needs_zeroing() && buffer.0.structure.is_none() => {
                    buffers.push(buffer)
                }
                _ => {}
            }
        }
        let mut tables = Vec::new();
        for step in &plan.steps {
            if let (Some(work), Some(call)) = (self.graph.passes[step.pass].shader(), &calls[step.pass])
                && let Stages::RayTracing(table) = &work.stages
            {
                tables.extend(self.tables.stage(&self.graph.device, &call.pipeline, table, self.staging)?);
            }
        }
        if images.is_empty() && buffers.is_empty() && tables.is_empty() && textures.is_empty() {
            return Ok(());
        }

        let change = |image: &DeviceImage, scopes, layouts| {
            transition(image.0.raw, image.subresource_range(image.whole()), scopes, layouts)
        };
        // A program's own image or buffer may not allow a clear, and then starts undefined.
        buffers.retain(|buffer| buffer.0.usage.contains(BufferUsageFlags::TRANSFER_DST));
        let (images, undefined): (Vec<_>, Vec<_>) =
            images.into_iter().partition(|image| image.0.usage.contains(ImageUsageFlags::TRANSFER_DST));
        let targets: Vec<_> = images.iter().copied().chain(textures.iter().map(|(image, _)| *image)).collect();
        let (before, after) = ((Scope::EVERYTHING, TRANSFER_WRITE), (TRANSFER_WRITE, Scope::EVERYTHING));
        let filling = ImageLayout::TRANSFER_DST_OPTIMAL;

        self.commands.begin_label("fill new resources");
        let opening: Vec<_> =
            targets.iter().map(|image| change(image, before, (ImageLayout::UNDEFINED, filling))).collect();
        self.commands.barrier(before.0, before.1, &opening);
        images.iter().for_each(|image| self.commands.clear_image(image, image.whole(), Vec4::ZERO));
        buffers.iter().for_each(|buffer| self.commands.fill_buffer(buffer.0.raw, 0));
        tables.iter().for_each(|&(from, to, region)| self.commands.copy_buffer(from, to, &[region]));
        for (image, levels) in textures {
            for (first_mip, staged) in (0..).zip(levels) {
                self.commands.upload_image(*staged, image, Subresources { first_mip, ..Subresources::SINGLE });
            }
        }
        let filled = targets.iter().map(|image| (image, filling));
        let closing: Vec<_> = (filled.chain(undefined.iter().map(|image| (image, ImageLayout::UNDEFINED))))
            .map(|(image, layout)| change(image, after, (layout, image.0.resting_layout)))
            .collect();
        self.commands.barrier(after.0, after.1, &closing);
        self.commands.end_label();
        Ok(())
    }
}
