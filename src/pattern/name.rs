//! Names in which `*` is any text.
