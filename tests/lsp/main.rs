//! `pepc lsp`, through its standard input and output.

#[path = "../support/mod.rs"]
mod support;

mod editor;
mod findings;
mod neovim;
mod requests;
