//! What a header says of its model besides its kind: its schedule, keys, columns and readers.

use std::collections::BTreeSet;

use super::header::Header;
use super::{comments, timing};
use crate::compiler::text::{Report, Text};
use crate::compiler::{Column, Destination, Diagnostic, Model, Target, limits, tokens};

pub fn describe(model: &mut Model, header: &Header, file: &Text, destination: &Destination) {
    let target = destination.target;
    model.schedule = timing::schedule(header);
    model.owner = header.get("owner", Text::string).filter(|owner| !owner.is_empty());
    model.tags = header.each("tags", Text::string).into_iter().collect();
    model.grains = header.get("grain", key).into_iter().chain(header.each("grains", key)).collect();
    model.grains.retain(|grain| !grain.is_empty());
    model.references = header.each("references", key);
    model.declared_columns =
        header.get("columns", |list| columns(list, target, header.report)).unwrap_or_default();
    model.depends_on =
        header.each("depends_on", |name| destination.name(name)).into_iter().collect();

    let fittings = &mut model.fittings;
    fittings.description =
        header.get("description", Text::string).or_else(|| comments::description(file.as_str()));
    fittings.readers = header.get("grants", readers).unwrap_or_default();
    for (column, text) in header.get("column_descriptions", Text::pairs).unwrap_or_default() {
        let column = header.report.keep(column.identifier()).map(|name| target.fold(&name));
        fittings.column_descriptions.extend(column.zip(header.report.keep(text.string())));
    }
    let layers = ["virtual", "physical", "all"].map(|layer| (layer, ()));
    header.get("grants_target_layer", |layer| layer.choice(&layers));
}

/// `a`, or `(a, b)`; either may end in `AS name`.
fn key(value: &Text) -> Result<Vec<String>, Diagnostic> {
    let unaliased = |text: &Text| match text.tokens().as_slice() {
        [key @ .., as_, _] if as_.is_word("as") => text.covering(key),
        _ => text.clone(),
    };
    unaliased(value).list().iter().map(|column| unaliased(column).identifier()).collect()
}

fn columns(value: &Text, target: Target, report: &Report) -> Result<Vec<Column>, Diagnostic> {
    const CONSTRAINTS: &[&str] =
        &["check", "default", "not", "null", "primary", "references", "unique"];
    value.within(limits::COLUMNS, value.list().len())?;
    let mut names = BTreeSet::new();
    let column = |item: &Text| {
        let tokens = item.tokens();
        let name = item.covering(&tokens[..1]).identifier()?;
        let end = (1..tokens.len()).find(|at| tokens::is_any(&tokens[*at], CONSTRAINTS));
        if let Some(end) = end {
            let warning = item
                .covering(&tokens[end..])
                .error("`columns` gives only types, so this has no effect");
            report.add(warning.hint("use an audit, or ALTER TABLE after the query").warning());
        }
        let written = item.covering(&tokens[1..end.unwrap_or(tokens.len())]);
        if written.is_blank() {
            return Err(item.error(format!("`{name}` needs a type")));
        }
        if !names.insert(name.clone()) {
            return Err(item.error(format!("`{name}` is declared twice")));
        }
        let data_type = target.data_type(written.as_str()).map_err(|fault| written.error(fault))?;
        Ok(Column { name, data_type })
    };
    value.list().iter().map(column).collect()
}

fn readers(grants: &Text) -> Result<BTreeSet<String>, Diagnostic> {
    let mut readers = BTreeSet::new();
    for (privilege, roles) in grants.pairs()? {
        if privilege.keyword()? != "select" {
            let error = privilege.error("only `select` can be granted on a model");
            return Err(error.hint("a model's rows come from its query alone"));
        }
        for role in roles.list() {
            readers.insert(role.identifier()?);
        }
    }
    Ok(readers)
}
