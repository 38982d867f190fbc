//! Lucerna's hecs world and its mirror on the GPU.
