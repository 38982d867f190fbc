//! Loads files that the tests write, and checks the scene data or the error.

mod bad_gltf;
mod bad_meshes_and_images;
mod bad_pbrt;
mod fbx;
mod gltf;
mod gltf_exporters;
mod gltf_extensions;
mod gltf_geometry;
mod gltf_sharing;
mod gltf_strokes;
mod gltf_variants;
mod mutations;
mod obj;
mod obj_materials;
mod pbrt_lights;
mod pbrt_materials;
mod pbrt_parameters;
mod pbrt_repairs;
mod pbrt_shapes;
mod pbrt_structure;
mod pbrt_warnings;
mod ply;
mod saved_files;
mod scene_data;
mod shots;
mod support;
