//! Plans, findings, the gate and releases. Pure: values in, values out.

pub mod access;
pub mod candidate;
pub mod change;
pub mod code;
pub mod diff;
pub mod document;
pub mod due;
pub mod endpoint;
pub mod environment;
pub mod eval;
pub mod finding;
pub mod forward;
pub mod gate;
pub mod governance;
pub mod housekeeping;
pub mod id;
pub mod inquiry;
pub mod interval;
pub mod job;
pub mod lineage;
pub mod lineup;
pub mod measure;
pub mod options;
pub mod packet;
pub mod page;
pub mod patch;
pub mod plan;
pub mod project;
pub mod reads;
pub mod release;
pub mod requirement;
pub mod review;
pub mod run;
pub mod schema;
pub mod secrets;
pub mod selection;
pub mod snapshot;
pub mod source;
pub mod spread;
pub mod swap;
pub mod unit_test;
pub mod words;

/// An instant. Assent keeps all time in UTC.
pub type DateTime = chrono::DateTime<chrono::Utc>;
