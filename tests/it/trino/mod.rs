//! The same service on a real Trino, with Iceberg. `make trino-test` runs these.

mod credentials;
mod diff;
mod evidence;
mod faults;
mod models;
mod protocol;
mod releases;
mod rights;
