//! Declares a pass that draws.
//!
//! Clip space has +y up and depth from 0 to 1. Vertices are pulled from buffers: `SV_VertexID` includes the draw's vertex
//! offset, and `SV_InstanceID` its first instance.

use smol_str::SmolStr;

use super::builder::PassBuilder;
use super::pass::{Launch, Raster, Stages, Use};
use super::raster_state::{Blend, Cull, DepthTest, Draw, Load, RasterState, Topology, command_bytes};
use crate::compile::{Effect, Usage};
use crate::{Buffer, Graph, Image};

/// Marks a [`PassBuilder`] that ends with a draw.
pub enum Drawn {}

/// A raster pass being declared.
pub type RasterPass<'graph> = PassBuilder<'graph, Drawn>;

impl Graph {
    /// Starts a raster pass, named after the file's stem, that runs `vertex` and `pixel`.
    ///
    /// Clip space has +y up. `SV_VertexID` includes the draw's vertex offset, and `SV_InstanceID` its first instance.
    pub fn raster(&mut self, file: &str) -> RasterPass<'_> {
        let state = RasterState { pixel_entry: Some("pixel".into()), ..Default::default() };
        PassBuilder::new(self, file, "vertex", Stages::Raster(Raster { state, ..Default::default() }))
    }
}

impl RasterPass<'_> {
    /// Adds the next colour attachment: `SV_Target0`, then `SV_Target1` and so on.
    pub fn color(mut self, image: &mut Image, load: Load) -> Self {
        let handle = self.attach(image, Usage::Color, load).handle;
        self.raster().colors.push((handle, load));
        self.raster().state.colors.push((image.format(), Blend::Replace));
        self
    }

    /// Sets how the colour attachment added last is blended.
    pub fn blend(mut self, blend: Blend) -> Self {
        match self.raster().state.colors.last_mut() {
            Some(color) => color.1 = blend,
            None => self.fail("`blend` must follow the `color` attachment that it is for".into()),
        }
        self
    }

    /// Tests against and writes a depth attachment.
    pub fn depth(mut self, image: &mut Image, load: Load) -> Self {
        let handle = self.attach(image, Usage::Depth, load).handle;
        let raster = self.raster();
        raster.depth = Some((handle, Some(load)));
        (raster.state.depth, raster.state.depth_write) = (Some(image.format()), true);
        self
    }

    /// Tests against a depth attachment without writing it, so the shader may also read it.
    pub fn depth_read(mut self, image: &Image) -> Self {
        self.pass().uses.push(Use::read(&image.handle, Usage::DepthRead));
        self.raster().depth = Some((image.handle, None));
        self.raster().state.depth = Some(image.format());
        self
    }

    /// Changes the depth test from [`DepthTest::GreaterOrEqual`].
    pub fn depth_test(mut self, test: DepthTest) -> Self {
        self.raster().state.depth_test = test;
        self
    }

    /// Drops triangles by the side that they show.
    pub fn cull(mut self, cull: Cull) -> Self {
        self.raster().state.cull = cull;
        self
    }

    /// Makes the front the side that appears clockwise, as under a mirroring transform.
    pub fn clockwise(mut self, clockwise: bool) -> Self {
        self.raster().state.clockwise = clockwise;
        self
    }

    /// Changes what the vertices form.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.raster().state.topology = topology;
        self
    }

    /// Chooses another pixel shader, or none for a pass that writes only depth.
    pub fn pixel_entry(mut self, entry: Option<&str>) -> Self {
        self.raster().state.pixel_entry = entry.map(SmolStr::from);
        self
    }

    /// Makes the pass's draws indexed, with 32-bit indices.
    pub fn indices(mut self, indices: &Buffer) -> Self {
        self.pass().uses.push(Use::read(&indices.handle, Usage::Index));
        self.raster().indices = Some(indices.handle.resource);
        self
    }

    /// Draws `instances` copies of `elements` vertices, or of that many indices.
    pub fn draw(self, elements: u32, instances: u32) {
        self.draw_each([Draw { instances: 0..instances, ..Draw::new(0..elements) }]);
    }

    /// Makes several draws, each with its own ranges and scissor.
    pub fn draw_each(self, draws: impl IntoIterator<Item = Draw>) {
        self.launch(Launch::Draws(draws.into_iter().collect()));
    }

    /// Makes `count` draws from tightly packed commands at a byte offset: `VkDrawIndexedIndirectCommand` (5 words) if
    /// the pass has indices, else `VkDrawIndirectCommand` (4 words).
    pub fn draw_indirect(self, commands: &Buffer, offset: u64, count: u32) {
        self.launch_indirect((commands, offset), None, count);
    }

    /// Like [`draw_indirect`](Self::draw_indirect), with the number of draws in a `uint` that the GPU wrote. `commands`
    /// and `count` are each a buffer and a byte offset.
    pub fn draw_indirect_count(self, commands: (&Buffer, u64), count: (&Buffer, u64), max_draws: u32) {
        self.launch_indirect(commands, Some(count), max_draws);
    }

    fn launch_indirect(mut self, commands: (&Buffer, u64), count: Option<(&Buffer, u64)>, max_draws: u32) {
        let bytes = u64::from(max_draws) * u64::from(command_bytes(self.raster().indices.is_some()));
        let commands = self.arguments(commands.0, commands.1, bytes);
        let count = count.map(|(buffer, offset)| self.arguments(buffer, offset, 4));
        self.launch(Launch::DrawIndirect { commands, count, max_draws });
    }

    fn attach(&mut self, image: &mut Image, usage: Usage, load: Load) -> Use {
        let handle = self.graph.advance(&mut image.handle, self.graph.passes.len() - 1);
        let effect = if load == Load::Keep { Effect::ReadWrite } else { Effect::Overwrite };
        let attachment = Use { handle, usage, effect };
        self.pass().uses.push(attachment);
        attachment
    }

    fn raster(&mut self) -> &mut Raster {
        match &mut self.work().stages {
            Stages::Raster(raster) => raster,
            _ => unreachable!("the builder added a raster pass"),
        }
    }
}
