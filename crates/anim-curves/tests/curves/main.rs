//! Curves against closed forms, their definitions, and the properties that each kind promises.

mod expressions;
mod flatten_and_fit;
mod handles;
mod known_faults;
mod properties;
mod references;
mod rotations;
mod subdivision;
mod support;
