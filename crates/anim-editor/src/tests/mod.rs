//! The interface, driven by input events and judged by the scene's text and by its pictures.

mod adding;
mod backlog;
mod commands;
mod controls;
mod curves;
mod fields;
mod files;
mod film;
mod posing;
mod rig;
mod selection;
mod sheet;
mod transport;
mod viewport;
