//! What keeps work in proportion to the change. `scripts/bench` has the times.

mod forecast;
mod long_work;
mod statements;
mod uploads;
