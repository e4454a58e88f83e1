//! The settings of the service's limits.

use std::num::NonZeroU32;

use clap::{Args, value_parser};

use crate::service;

#[derive(Args, Clone, Copy)]
pub struct Limits {
    /// How many reads one caller may make of this process in a second
    #[arg(long, env = "ASSENT_READS_PER_SECOND", default_value = "50000")]
    reads_per_second: NonZeroU32,
    /// How many other requests one caller may make of this process in a second
    #[arg(long, env = "ASSENT_CHANGES_PER_SECOND", default_value = "500")]
    changes_per_second: NonZeroU32,
    /// How many plans of one project may be building or at their gate
    #[arg(long, env = "ASSENT_OPEN_PLANS", default_value_t = 1000, value_parser = value_parser!(u32).range(1..))]
    open_plans: u32,
    /// How many projects this process compiles at once, and how many large bodies it holds
    #[arg(long, env = "ASSENT_COMPILATIONS", default_value_t = 4, value_parser = value_parser!(u16).range(1..=256))]
    compilations: u16,
}

impl From<Limits> for service::Limits {
    fn from(flags: Limits) -> Self {
        let Limits { reads_per_second, changes_per_second, open_plans, compilations } = flags;
        Self { reads_per_second, changes_per_second, open_plans, compilations: compilations.into() }
    }
}
