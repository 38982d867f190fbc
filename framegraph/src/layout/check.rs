//! Compares layouts.
