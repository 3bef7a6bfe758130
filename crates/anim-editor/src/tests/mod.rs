//! The interface, driven by input events and judged by the scene's text and by its pictures.

mod commands;
mod controls;
mod curves;
mod files;
mod rig;
mod transport;
mod viewport;
