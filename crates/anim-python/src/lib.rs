//! `animator._native`: what the package in `python/animator` is made of. That has the documentation, and the conveniences.

mod answers;
mod arrays;
mod recipe;
mod scene;
mod simulation;
mod studio;
mod worker;

use anim_scene::{Cause, Diagnostic};
use pyo3::prelude::*;

pyo3::create_exception!(
    animator,
    Error,
    pyo3::exceptions::PyException,
    "A mistake in a file or a request, with the program's message."
);

fn raise(error: Diagnostic) -> PyErr {
    Error::new_err(error.to_string().trim_start_matches("error: ").to_owned())
}

fn refusal(why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Cause::Input, why)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::Error;
    #[pymodule_export]
    use super::arrays::{matrices, png};
    #[pymodule_export]
    use super::scene::Scene;
    #[pymodule_export]
    use super::simulation::Simulation;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
