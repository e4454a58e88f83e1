//! Change control for data products. `docs/architecture.md` maps these modules.

pub mod compiler;
