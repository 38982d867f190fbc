//! Draws the window: the interface, around the last image of the scene that has been finished.
//!
//! It has a [`Gpu`] of its own, so it goes on while the scene's next frame waits for its shaders.

use anyhow::Result;
use glam::UVec2;
use lucerna_framegraph::{
    Device, DeviceImage, DeviceOptions, Error, Format, Gpu, Graph, Image, ImageDesc, Readback, Swapchain,
};

use crate::ui::painter::Painter;

pub(super) struct Screen {
    pub gpu: Gpu,
    pub painter: Painter,
    /// Whether the scene is rendered on the same device.
    pub shares_device: bool,
    /// The scene's image, and in a split view the second one.
    pictures: Vec<ScreenPicture>,
}

/// An image of the scene, on the screen's device.
pub(super) struct ScreenPicture {
    image: DeviceImage,
    /// What has yet to be written to it, if it comes from another device.
    texels: Option<Readback>,
}

impl Screen {
    /// A software driver compiles each shader when it first runs, and holds up its device for as long as that or any
    /// other work takes. So there the screen gets a device of its own, unless RenderDoc is watching.
    pub fn new(scene_device: &Device, options: &DeviceOptions) -> Result<Self> {
        let shares_device = !scene_device.info().is_software || options.capture;
        let device = match shares_device {
            true => scene_device.clone(),
            false => Device::new(&DeviceOptions { without_ray_tracing: true, ..options.clone() })?,
        };
        let gpu = Gpu::new(&device, lucerna_passes::shader_sources())?;
        Ok(Self { gpu, painter: Painter::default(), shares_device, pictures: Vec::new() })
    }

    /// Makes the scene's `graph` hand over these images. [`show`](Self::show) the result once that graph has run.
    pub fn fetch(&self, graph: &mut Graph, images: &[Image]) -> Result<Vec<ScreenPicture>, Error> {
        let mut pictures = Vec::new();
        for (index, source) in images.iter().enumerate() {
            let desc = ImageDesc::new(source.format(), source.extent());
            let image = match self.pictures.get(index).filter(|old| old.image.desc() == desc) {
                Some(old) => old.image.clone(),
                None => DeviceImage::new(self.gpu.device(), &format!("screen {index}"), desc)?,
            };
            if self.shares_device {
                let mut target = graph.import_image(&image);
                graph.copy(source, &mut target);
            }
            pictures.push(ScreenPicture { image, texels: (!self.shares_device).then(|| graph.read_back(source)) });
        }
        Ok(pictures)
    }

    pub fn show(&mut self, pictures: Vec<ScreenPicture>) {
        self.pictures = pictures;
    }

    /// Draws what the painter last took.
    pub fn present(&mut self, swapchain: &Swapchain, size: UVec2) -> Result<()> {
        let mut graph = self.gpu.graph();
        let mut views = Vec::new();
        for picture in &mut self.pictures {
            let mut image = graph.import_image(&picture.image);
            if let Some(texels) = picture.texels.take().and_then(|texels| texels.poll::<u8>()) {
                graph.write_image(&mut image, &texels);
            }
            views.push(image);
        }
        let mut window = graph.image("window", ImageDesc::new(Format::Rgba8Unorm, size));
        graph.clear(&mut window);
        self.painter.paint(&mut graph, "ui", &mut window, &views);
        graph.present(swapchain, &window);
        self.gpu.submit(graph)?;
        Ok(())
    }
}
