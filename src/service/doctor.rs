//! The checkup. It needs only a warehouse, so it can be had before any service starts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Caller, Error, Result, Service, now, shapes};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Diagnostics, Kind};
use crate::domain::access::Action;
use crate::domain::checkup::{Ailment, Bearing, Checkup, Needs};
use crate::domain::code::Code;
use crate::domain::lineup::Lineup;
use crate::domain::takeover::{Claim, Handover, Mode};
use crate::warehouse::Warehouse;

impl Service {
    pub async fn check_up(
        &self,
        caller: &Caller,
        project: &str,
        files: BTreeMap<String, String>,
    ) -> Result<Checkup> {
        let project = self.enter(caller, project, Action::Submit).await?;
        let released = self.production(&project).await?;
        let compiled = self.compile(&project, files, None, &released).await;
        let code =
            match compiled.and_then(|(_, code)| Ok(code.check_names(&released).map(|()| code)?)) {
                Ok(code) => code,
                Err(Error::Compile(faults)) => {
                    return check_up(&*self.warehouse(&project).await?, Err(faults)).await;
                }
                Err(other) => return Err(other),
            };
        let secrets = self.secrets(&project, &[&code]).await?;
        check_up(&*self.warehouse_for(&project, &secrets).await?, Ok(code)).await
    }
}

pub async fn check_up(
    warehouse: &dyn Warehouse,
    compiled: Result<Arc<Code>, Diagnostics>,
) -> Result<Checkup> {
    let code = match compiled {
        Ok(code) => code,
        Err(faults) => {
            let unchecked = "the project's sources, names and queries, until it compiles";
            return Ok(Checkup {
                diagnostics: faults.into_vec(),
                ailments: warehouse.ailments(&Needs::default()).await?,
                unchecked: vec![unchecked.into()],
                ..Checkup::default()
            });
        }
    };
    let graph = &code.project.graph;
    let models = Vec::from_iter(code.models().filter(|model| model.kind != Kind::Embedded));
    let views = Vec::from_iter(models.iter().map(|model| &model.name));
    let lineup = Lineup { code: code.clone(), ..Lineup::default() };
    let shapes = shapes::describe(warehouse, &lineup, &views, now()).await?;

    let handovers = warehouse.incumbents(&views).await?.into_iter().filter_map(|incumbent| {
        let model = code.model(&incumbent.name)?;
        let gives = shapes.get(&model.name).and_then(|shape| shape.clone().ok());
        let gives = gives.unwrap_or_else(|| incumbent.columns.clone());
        let handover = Handover::new("", Mode::Adopt.keeps_rows(model), incumbent, gives);
        let columns =
            if model.kind.has_table() { handover.columns() } else { handover.gives.clone() };
        Some((handover, columns))
    });
    let handovers: Vec<_> = handovers.collect();
    let claims = handovers.iter().map(|(handover, columns)| Claim {
        handover,
        columns,
        has_filters: !lineup.policies(&handover.incumbent.name).is_empty(),
    });
    let reads = code.models().flat_map(|model| {
        graph.sources(&model.name).into_iter().cloned().chain(code.project.audit_reads(model))
    });
    let sources = reads.filter(|read| code.model(read).is_none()).collect();
    let mut ailments =
        warehouse.ailments(&Needs { sources, views, claims: claims.collect() }).await?;

    // A source that cannot be read fails every query over it, which would only say the same again.
    let mut unchecked = vec![];
    let refused = |name| shapes.get(name).and_then(|shape| shape.as_ref().err());
    if ailments.iter().all(|it| it.bearing != Bearing::Work) {
        let first = models
            .iter()
            .filter(|it| graph.parents(&it.name).into_iter().all(|p| refused(p).is_none()));
        ailments.extend(first.filter_map(|model| {
            let message =
                format!("the warehouse refuses `{}`: {}", model.name, refused(&model.name)?);
            Some(Bearing::Work.step(message, format!("Change {}.", model.file)))
        }));
    } else if shapes.values().any(|shape| shape.is_err()) {
        unchecked.push("some of the queries, until the above is mended".into());
    }
    ailments.extend(missing_roles(warehouse, &code).await?);
    Ok(Checkup {
        diagnostics: code.project.warnings.clone(),
        ailments,
        incumbents: handovers.iter().map(|(it, _)| it.incumbent.name.clone()).collect(),
        unchecked,
    })
}

async fn missing_roles(warehouse: &dyn Warehouse, code: &Code) -> Result<Vec<Ailment>> {
    let readers = code.models().flat_map(|model| &model.fittings.readers);
    let filtered = code.governance.policies.values().map(|policy| &policy.role);
    let roles: BTreeSet<_> =
        readers.chain(filtered).map(String::as_str).filter(|it| *it != "public").collect();
    let missing = warehouse.missing_roles(&Vec::from_iter(roles)).await?.into_iter().map(|role| {
        Bearing::Work.step(
            format!("a grant or a policy names the role `{role}`, which does not exist"),
            format!("Correct the name, or create the role {}.", quote_identifier(&role)),
        )
    });
    Ok(missing.collect())
}
