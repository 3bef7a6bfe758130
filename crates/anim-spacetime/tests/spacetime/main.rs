//! The solvers against closed forms.

mod flight;
mod jump;
