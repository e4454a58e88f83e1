//! Works through a project's models, each after its parents, several at a time.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt as _, StreamExt as _};

use super::Result;
use crate::compiler::{Graph, Name};
use crate::domain::run::{ModelRun, ModelRunStatus};

/// Does `work` on each of `wanted`. A model that fails holds back its descendants and no other;
/// an `Err` stops everything. The results, of those that had work, are in the graph's order.
/// Where it can, a model also waits for those that are `compared` with it in an audit.
pub async fn parents_first<'a, F: Future<Output = Result<Option<ModelRun>>>>(
    graph: &'a Graph,
    wanted: &BTreeSet<&Name>,
    compared: &BTreeMap<&Name, BTreeSet<Name>>,
    limit: usize,
    work: impl Fn(&'a Name) -> F,
) -> Result<Vec<ModelRun>> {
    let mut frontier = Frontier::new(graph);
    let mut running = FuturesUnordered::new();
    let mut done = BTreeMap::new();
    loop {
        while running.len() < limit
            && let Some(model) = frontier.next(compared, running.is_empty())
        {
            if wanted.contains(model) {
                running.push(work(model).map(move |run| (model, run)));
            } else {
                frontier.pass(model);
            }
        }
        let Some((model, run)) = running.next().await else { break };
        let run = run?;
        if run.as_ref().is_none_or(|run| run.status != ModelRunStatus::Failed) {
            frontier.pass(model);
        }
        frontier.waiting.remove(model);
        done.insert(model, run);
    }
    let wanted = graph.order().iter().filter(|model| wanted.contains(model));
    let held = |model| Some(ModelRun::new(model, ModelRunStatus::Held));
    Ok(wanted.filter_map(|model| done.remove(model).unwrap_or_else(|| held(model))).collect())
}

struct Frontier<'a> {
    graph: &'a Graph,
    /// For each model that is not done: how many parents it still waits for.
    waiting: BTreeMap<&'a Name, usize>,
    ready: VecDeque<&'a Name>,
}

impl<'a> Frontier<'a> {
    fn new(graph: &'a Graph) -> Self {
        let waiting: BTreeMap<_, _> =
            graph.order().iter().map(|m| (m, graph.parents(m).len())).collect();
        let ready = graph.order().iter().filter(|model| waiting[model] == 0).collect();
        Self { graph, waiting, ready }
    }

    fn next(
        &mut self,
        compared: &BTreeMap<&Name, BTreeSet<Name>>,
        is_idle: bool,
    ) -> Option<&'a Name> {
        let is_free = |model: &&Name| {
            compared.get(*model).into_iter().flatten().all(|it| !self.waiting.contains_key(it))
        };
        // Two models may wait for each other, or for one that is held back.
        let at = self.ready.iter().position(is_free).or(is_idle.then_some(0))?;
        self.ready.remove(at)
    }

    fn pass(&mut self, model: &'a Name) {
        self.waiting.remove(model);
        for child in self.graph.children(model).into_iter().filter(|child| *child != model) {
            if let Some(parents) = self.waiting.get_mut(child) {
                *parents -= 1;
                if *parents == 0 {
                    self.ready.push_back(child);
                }
            }
        }
    }
}
