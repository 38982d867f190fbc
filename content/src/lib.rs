//! Loads pbrt and glTF files into plain scene data.
