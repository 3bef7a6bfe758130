//! The engine against closed forms and brute force, through its public interface.

mod colliders;
mod contacts;
mod drag;
mod emitters;
mod forces;
mod integrators;
mod library;
mod matter;
mod rolling;
mod same_bits;
mod sleep;
mod support;
