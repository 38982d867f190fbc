//! A data-oriented Vulkan renderer with a frame graph: viewer and command line.
