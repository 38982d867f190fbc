//! Live textures and materials of the user's own, in whole images.

mod live_textures;
