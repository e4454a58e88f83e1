//! The config's `cicd_bot` and `users`, which steer `assent ci` and the GitHub bot.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::compiler::Diagnostic;
use crate::compiler::text::{Report, Text};
use crate::compiler::yaml::Node;

/// Every key that SQLMesh takes. Those that `read` passes over mean nothing to Assent.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "auto_categorize_changes", "check_if_blocked_on_deploy_to_prod", "command_namespace",
    "default_pr_start", "enable_deploy_command", "forward_only_branch_suffix",
    "invalidate_environment_after_deploy", "merge_method", "pr_environment_name",
    "pr_include_unmodified", "pr_min_intervals", "prod_branch_name", "run_on_deploy_to_prod",
    "skip_pr_backfill", "type",
];

#[derive(Clone, Debug, PartialEq)]
pub struct BotSettings {
    /// Without one, the bot does not merge.
    pub merge_method: Option<MergeMethod>,
    pub enable_deploy_command: bool,
    pub command_namespace: Option<String>,
    pub pr_environment_name: Option<String>,
    pub default_pr_start: Option<String>,
    pub pr_min_intervals: Option<u16>,
    /// The repository's default branch, unless given.
    pub prod_branch_name: Option<String>,
    pub forward_only_branch_suffix: String,
    pub run_on_deploy_to_prod: bool,
    pub invalidate_environment_after_deploy: bool,
    pub check_if_blocked_on_deploy_to_prod: bool,
    /// GitHub logins, in lower case. One of them must approve, on top of what the gate asks.
    pub required_approvers: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeMethod {
    Merge,
    Squash,
    Rebase,
}

impl Default for BotSettings {
    fn default() -> Self {
        Self {
            merge_method: None,
            enable_deploy_command: false,
            command_namespace: None,
            pr_environment_name: None,
            default_pr_start: None,
            pr_min_intervals: None,
            prod_branch_name: None,
            forward_only_branch_suffix: "-forward-only".into(),
            run_on_deploy_to_prod: false,
            invalidate_environment_after_deploy: true,
            check_if_blocked_on_deploy_to_prod: true,
            required_approvers: BTreeSet::new(),
        }
    }
}

impl BotSettings {
    /// No setting here can change a row, so a bad one is a warning, and keeps its default.
    pub(super) fn read(root: &Node, file: &Text, report: &Report) -> Self {
        fn lenient<T>(report: &Report, read: Result<T, Diagnostic>) -> Option<T> {
            report.keep(read.map_err(Diagnostic::warning))
        }
        let text = |map: &Node, key| {
            lenient(report, map.get(key)?.text(file)).filter(|text| !text.is_empty())
        };
        let approvers = root.get("users").map_or(&[][..], Node::list).iter().filter(|user| {
            let mut roles = user.get("roles").map_or(&[][..], Node::list).iter();
            roles.any(|it| {
                it.text(file).is_ok_and(|it| it.eq_ignore_ascii_case("required_approver"))
            })
        });
        let logins =
            approvers.filter_map(|user| Some(text(user, "github_username")?.to_lowercase()));
        let usual = Self { required_approvers: logins.collect(), ..Self::default() };

        let Some(bot) = root.get("cicd_bot") else { return usual };
        bot.unknown_keys(file, KEYS).into_iter().for_each(|it| report.add(it.warning()));
        let flag = |key, usual| {
            bot.get(key).and_then(|it| lenient(report, it.boolean(file))).unwrap_or(usual)
        };
        let methods = [
            ("merge", MergeMethod::Merge),
            ("squash", MergeMethod::Squash),
            ("rebase", MergeMethod::Rebase),
        ];
        let count = |node: &Node| {
            node.text(file)?.parse().map_err(|_| node.error(file, "expected a count"))
        };
        Self {
            merge_method: bot.get("merge_method").and_then(|node| {
                lenient(report, node.sql(file).and_then(|it| it.choice(&methods)))
            }),
            enable_deploy_command: flag("enable_deploy_command", false),
            command_namespace: text(bot, "command_namespace"),
            pr_environment_name: text(bot, "pr_environment_name"),
            default_pr_start: text(bot, "default_pr_start"),
            pr_min_intervals: bot.get("pr_min_intervals").and_then(|it| lenient(report, count(it))),
            prod_branch_name: text(bot, "prod_branch_name"),
            forward_only_branch_suffix: text(bot, "forward_only_branch_suffix")
                .unwrap_or(usual.forward_only_branch_suffix),
            run_on_deploy_to_prod: flag("run_on_deploy_to_prod", false),
            invalidate_environment_after_deploy: flag("invalidate_environment_after_deploy", true),
            check_if_blocked_on_deploy_to_prod: flag("check_if_blocked_on_deploy_to_prod", true),
            required_approvers: usual.required_approvers,
        }
    }

    /// With the command on and nobody named, a deploy waits to be asked for, as in SQLMesh.
    pub fn deploys_on_approval(&self) -> bool {
        !self.enable_deploy_command || !self.required_approvers.is_empty()
    }

    /// The comment that asks for a deploy.
    pub fn deploy_command(&self) -> Option<String> {
        let namespace = self.command_namespace.as_deref().unwrap_or_default();
        self.enable_deploy_command.then(|| format!("{namespace}/deploy"))
    }
}
