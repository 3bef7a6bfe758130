//! The engine against closed forms and brute force, through its public interface.

mod colliders;
mod contacts;
mod emitters;
mod forces;
mod integrators;
mod library;
mod matter;
mod same_bits;
mod support;
