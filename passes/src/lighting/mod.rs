//! The hybrid pipeline's light: direct, indirect and reflected, and the denoiser that they share.
//!
//! Every pass here works on a [`SurfaceLayer`], which holds one surface for each pixel. So opaque surfaces, transparent
//! ones and those seen in mirrors are all lit by the same code. [`direct_light()`], [`shadows()`] and [`gather()`] fill a
//! layer's [`LayerLight`] with noisy signals. [`denoise()`] cleans them, and [`compose()`] multiplies them by the albedos.

mod ambient_occlusion;
mod cache;
mod changes;
mod compose;
mod deferred_lighting;
mod denoise;
mod depth_of_field;
mod direct_light;
mod dispersion;
mod effects;
mod gather;
mod gradients;
mod layer;
mod light_clusters;
mod media;
mod motion_blur;
mod quality;
mod ray_grid;
mod sampled_lights;
mod shadows;
mod shared;
mod signals;
mod stillness;
mod surfaces;
mod taa;
mod window;

pub use self::compose::{Composition, Lit, compose};
pub use self::denoise::denoise;
pub use self::depth_of_field::Lens;
pub use self::direct_light::direct_light;
pub use self::dispersion::join_colors;
pub use self::effects::Effects;
pub use self::gather::gather;
pub use self::layer::{SurfaceLayer, Transparency};
pub use self::media::media;
pub use self::motion_blur::motion_blur;
pub use self::quality::Quality;
pub use self::shadows::shadows;
pub use self::shared::Lighting;
pub use self::signals::{LayerLight, NoisySignal, SignalKind};
pub use self::surfaces::{opaque_layer, transparent_layers};
pub use self::taa::{Aliased, enlarge, jitter, taa};
pub use self::window::LayerWindow;
