//! anim-skeleton against closed forms and brute force.

mod arrays;
mod bvh;
mod editing;
mod fbx;
mod gltf;
mod ik;
mod mending;
mod packed;
mod playing;
mod retargeting;
mod skin;
mod support;
mod walking;
