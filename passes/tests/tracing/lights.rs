//! Light samplers.
