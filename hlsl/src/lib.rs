//! Lucerna's shaders, embedded for installed programs.
