//! The principled material, through the native build of its kernels.

mod furnace;
mod looks;
mod open_pbr;
mod packing;
mod probe;
mod properties;
mod sampling;
