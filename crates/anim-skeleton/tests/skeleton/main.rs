//! anim-skeleton against closed forms and brute force.

mod bvh;
mod editing;
mod gltf;
mod ik;
mod skin;
mod support;
