//! The largest inputs that the loaders take. Beyond these a file is refused before memory or time runs out.

/// Bytes in one file, after decompression.
pub const FILE_BYTES: u64 = 4 << 30;
/// Pixels along one side of an image.
pub const IMAGE_SIDE: u32 = 1 << 16;
/// Pixels in one image: 32,768 by 16,384.
pub const IMAGE_PIXELS: u64 = 1 << 29;
/// Vertices or triangles in one mesh, after subdivision or decompression.
pub const MESH_ELEMENTS: usize = 1 << 27;
/// Objects in a scene, counting each instance. Vulkan numbers instances with 24 bits.
pub const OBJECTS: usize = 1 << 24;
/// Files included within each other, and textures or materials made of each other.
pub const NESTING: usize = 64;
/// Attribute blocks within each other.
pub const BLOCK_NESTING: usize = 4096;
/// Uses of `Include` and `Import` in a scene.
pub const INCLUDES: usize = 1 << 20;
/// Textures that make up one texture, or materials one material, counting each use.
pub const PARTS: usize = 256;
