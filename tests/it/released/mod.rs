//! Today's binary against every version in `tests/released`, which `scripts/freeze` wrote.

mod fixture;
mod interface;
mod stored;
