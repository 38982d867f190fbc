//! A frame graph on Vulkan, with HLSL passes bound by name.
