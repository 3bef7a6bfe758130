//! anim-skeleton against closed forms and brute force.

mod bvh;
mod editing;
mod gltf;
mod ik;
mod mending;
mod playing;
mod retargeting;
mod skin;
mod support;
mod walking;
