//! The promises under kills, pauses, races, outages and restores.

mod crashes;
mod hindrances;
mod ledger;
mod pauses;
pub mod points;
mod restore;
mod soak;
