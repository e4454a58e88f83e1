//! The same service on a real Trino, with Iceberg. `make trino-test` runs these.

mod credentials;
mod diff;
mod faults;
mod protocol;
mod releases;
