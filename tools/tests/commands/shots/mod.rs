//! The options that set up a shot, and choose what is written.
