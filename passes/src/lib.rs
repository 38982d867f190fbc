//! Lucerna's render passes, and its hybrid and path pipelines.
