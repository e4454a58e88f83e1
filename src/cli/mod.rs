//! The `assent` binary. Apart from `serve`, `dev` and the offline commands, a client of the API.

mod catalog;
mod ci;
mod client;
mod dev;
mod doctor;
mod eject;
mod environments;
mod evals;
mod events;
mod exit;
mod files;
mod follow;
mod github;
mod identity;
mod init;
mod inquiries;
mod inspect;
mod interface;
mod limits;
mod local;
mod log;
mod logins;
mod mcp;
mod offline;
mod options;
mod outside;
mod plans;
mod print;
mod products;
mod projects;
mod python;
mod record;
mod releases;
mod reviews;
mod runs;
mod serve;
mod takeover;
mod token;
mod warehouses;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use self::exit::Exit;
use crate::domain::review::Decision;
use crate::domain::takeover::Mode;

const EXIT_CODES: &str = "Exit codes:
  0  passed: approved, released or done
  1  failed: it does not compile, the build failed, or the request was refused
  2  the command line is wrong
  3  waiting for review
  4  blocked, rejected, stale or superseded; not safe to use; drifted";

/// Change control for data products.
#[derive(Parser)]
#[command(name = "assent", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
struct Globals {
    /// The project's folder
    #[arg(short = 'C', long = "dir", global = true, default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// The project's name [default: the config's `project`, or else the folder's name]
    #[arg(long, global = true, env = "ASSENT_PROJECT")]
    project: Option<String>,
    /// The service [default: the one that `assent dev` started]
    #[arg(long, global = true, env = "ASSENT_URL")]
    url: Option<String>,
    /// A token for the service
    #[arg(long, global = true, env = "ASSENT_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Under `assent dev` only: act as this person or owner; `steward` is the steward
    #[arg(long = "as", global = true, value_name = "NAME")]
    persona: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Write a small working project
    Init(init::Init),
    /// Compile a project, without a service or a database
    Check(offline::Check),
    /// Say what in the project and the warehouse will not work, and how to mend it
    Doctor(doctor::Doctor),
    /// Print a model's SQL, with its macros expanded
    Render(offline::Render),
    /// Follow a model or a column upstream or downstream
    Lineage(offline::Lineage),
    /// Draw the graph of models
    Graph(offline::Graph),
    /// Run the unit tests on the warehouse
    Test(inspect::Test),
    /// Write external_models.yaml from the warehouse
    ExternalModels,
    /// Submit the project as a plan, and print its packet
    Plan(Box<plans::Submit>),
    /// Submit a plan from CI, with its key, commit and authors, and exit by the gate
    Ci(Box<ci::Ci>),
    /// Build the project beside a production that SQLMesh or dbt owns, and compare the two
    Shadow(Box<takeover::Submit>),
    /// Submit a plan that takes production over from SQLMesh or dbt, with its history
    Adopt(Box<takeover::Submit>),
    /// Print a plan's packet
    Show(plans::Show),
    /// List plans
    Plans(plans::List),
    /// List what is waiting for you, in every project
    Inbox,
    /// Approve a plan
    Approve(reviews::Review),
    /// Reject a plan
    Reject(reviews::Review),
    /// Comment on a plan
    Comment(reviews::Review),
    /// Take back your approval or rejection
    Retract(reviews::Review),
    /// Withdraw a plan
    Withdraw(plans::Withdraw),
    /// Make a stale plan's change again, on the latest release
    Rebase(plans::Rebase),
    /// Attach the result of an outside eval to a plan
    Attach(evals::Attach),
    /// Make an approved plan live
    Promote(plans::Promote),
    /// Make a plan live past a closed gate. Its owners review it afterwards
    BreakGlass(plans::BreakGlass),
    /// List releases, or print one's record
    Releases(releases::List),
    #[command(flatten)]
    Record(record::Command),
    /// List or export the log of everything that was done or refused
    Log(log::Log),
    /// Make a plan that undoes a release
    Rollback(releases::Rollback),
    #[command(flatten)]
    Catalog(catalog::Command),
    /// Ask whether a product is safe to use
    Status(products::Product),
    /// Say that a product is not safe to use
    Hold(products::Hold),
    /// Lift a product's hold
    Unhold(products::Product),
    /// Look for views, grants and policies that were changed outside Assent
    Drift(environments::Drift),
    /// After a restore: look for environments on which the state and the warehouse disagree
    Reconcile(environments::Reconcile),
    /// Build what has come due in an environment
    Run(runs::Start),
    /// List runs, or print one
    Runs(runs::List),
    /// Cancel a run
    Cancel(runs::Cancel),
    /// Say how far a source is loaded
    Loaded(runs::MarkLoaded),
    /// Compare two tables, or two environments
    Diff(Box<inquiries::Diff>),
    /// Run an environment's audits on the rows that it serves
    Audit(inquiries::Audit),
    /// List, create, protect, pin, freeze or delete environments
    #[command(subcommand)]
    Env(environments::Command),
    /// List, register or remove the agents that evals ask
    #[command(subcommand)]
    Endpoint(evals::Command),
    /// Print what has happened in the project, oldest first
    Feed(events::Follow),
    /// Have events sent to webhooks, Slack, mail or a catalog
    #[command(subcommand)]
    Subscription(events::Command),
    /// Link a repository to the GitHub bot, and map its users
    #[command(subcommand)]
    Github(github::Command),
    /// Serve the MCP tools to an agent, on standard input and output
    Mcp,
    /// Expire environments and drop unused tables now
    Janitor(environments::Janitor),
    /// Leave plain tables under the public names, and export the code and the records
    Eject(eject::Eject),
    /// Create, read or configure the project on the service
    #[command(subcommand)]
    Project(projects::Command),
    /// List, register or configure the service's warehouses
    #[command(subcommand)]
    Warehouse(warehouses::Command),
    #[command(flatten)]
    Identity(identity::Command),
    /// Run the service on this machine, with a PostgreSQL of its own
    Dev(dev::Dev),
    /// Open psql on the warehouse of `assent dev`
    Psql(dev::Psql),
    /// Print the SQL that creates the warehouse's three logins
    Logins(logins::Create),
    /// Run the service on your own databases
    Serve(serve::Serve),
    /// Exit 0 if the service is ready for work
    Ready,
    /// Print every command and argument as JSON
    #[command(hide = true)]
    Interface,
    /// Confine this process, and run Python in it
    #[command(hide = true)]
    Sandbox(python::Sandbox),
}

pub fn main() -> ExitCode {
    let Cli { command, globals } = Cli::parse();
    let ended = match command {
        // Before there are other threads, which could not start under its limits.
        Command::Sandbox(sandbox) => sandbox.run(),
        command => tokio::runtime::Builder::new_multi_thread()
            .enable_all()
            // Twice the most jobs there can be, since each has one and may need another.
            .max_blocking_threads(1024)
            .build()
            .map_err(Into::into)
            .and_then(|runtime| runtime.block_on(command.run(&globals))),
    };
    ended.unwrap_or_else(|error| exit::report(&error, globals.json)).into()
}

impl Command {
    async fn run(self, globals: &Globals) -> Result<Exit> {
        match self {
            Self::Init(init) => init.run(globals),
            Self::Check(check) => check.run(globals),
            Self::Doctor(doctor) => doctor.run(globals).await,
            Self::Eject(eject) => eject.run(globals).await,
            Self::Logins(logins) => logins.run(),
            Self::Render(render) => render.run(globals),
            Self::Lineage(lineage) => lineage.run(globals),
            Self::Graph(graph) => graph.run(globals),
            Self::Test(test) => test.run(globals).await,
            Self::ExternalModels => inspect::external_models(globals).await,
            Self::Plan(submit) => submit.run(globals).await,
            Self::Ci(ci) => ci.run(globals).await,
            Self::Shadow(submit) => submit.run(globals, Mode::Shadow).await,
            Self::Adopt(submit) => submit.run(globals, Mode::Adopt).await,
            Self::Catalog(command) => command.run(globals).await,
            Self::Feed(follow) => follow.run(globals).await,
            Self::Subscription(command) => command.run(globals).await,
            Self::Github(command) => command.run(globals).await,
            Self::Mcp => mcp::serve(globals).await,
            Self::Show(show) => show.run(globals).await,
            Self::Plans(list) => list.run(globals).await,
            Self::Approve(review) => review.run(globals, Decision::Approve).await,
            Self::Reject(review) => review.run(globals, Decision::Reject).await,
            Self::Comment(review) => review.run(globals, Decision::Comment).await,
            Self::Retract(review) => review.run(globals, Decision::Withdraw).await,
            Self::Inbox => reviews::inbox(globals).await,
            Self::Withdraw(withdraw) => withdraw.run(globals).await,
            Self::Rebase(rebase) => rebase.run(globals).await,
            Self::BreakGlass(glass) => glass.run(globals).await,
            Self::Status(product) => product.status(globals).await,
            Self::Hold(hold) => hold.run(globals).await,
            Self::Unhold(product) => product.unhold(globals).await,
            Self::Drift(drift) => drift.run(globals).await,
            Self::Reconcile(reconcile) => reconcile.run(globals).await,
            Self::Attach(attach) => attach.run(globals).await,
            Self::Endpoint(command) => command.run(globals).await,
            Self::Promote(promote) => promote.run(globals).await,
            Self::Releases(list) => list.run(globals).await,
            Self::Rollback(rollback) => rollback.run(globals).await,
            Self::Run(start) => start.run(globals).await,
            Self::Runs(list) => list.run(globals).await,
            Self::Cancel(cancel) => cancel.run(globals).await,
            Self::Loaded(mark) => mark.run(globals).await,
            Self::Diff(diff) => diff.run(globals).await,
            Self::Audit(audit) => audit.run(globals).await,
            Self::Env(command) => command.run(globals).await,
            Self::Janitor(janitor) => janitor.run(globals).await,
            Self::Project(command) => command.run(globals).await,
            Self::Warehouse(command) => command.run(globals).await,
            Self::Identity(command) => command.run(globals).await,
            Self::Record(command) => command.run(globals).await,
            Self::Log(log) => log.run(globals).await,
            Self::Dev(dev) => dev.run().await,
            Self::Psql(psql) => psql.run(),
            Self::Serve(serve) => serve.run().await,
            Self::Sandbox(sandbox) => sandbox.run(),
            Self::Ready => client::ready(globals).await,
            Self::Interface => {
                print::json(&interface::describe());
                Ok(Exit::Passed)
            }
        }
    }
}

impl Globals {
    /// Prints `value` as JSON, or else as `text` writes it.
    fn print<T: serde::Serialize>(&self, value: &T, text: impl FnOnce(&T) -> print::Text) {
        if self.json { print::json(value) } else { text(value).print() }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_flags_collide() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
