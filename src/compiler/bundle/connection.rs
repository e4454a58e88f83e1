//! What a project's own connection says of its warehouse. Only the author's machine has that.

use std::collections::BTreeMap;

use super::{Bundle, CONFIG_FILES, environment};
use crate::compiler::dbt::TARGET_FILE;
use crate::compiler::text::Text;
use crate::compiler::yaml::{self, Node};
use crate::compiler::{Destination, Target};

/// What to compile for without a warehouse to ask. `read` gives a file as its author wrote it.
pub fn configured_destination(
    bundle: &Bundle,
    read: &dyn Fn(&str) -> Option<String>,
    variables: &BTreeMap<String, String>,
) -> Destination {
    let mut variables = variables.clone();
    variables.extend(read(".env").iter().flat_map(|text| environment::dotenv(text)));
    let of_sqlmesh = CONFIG_FILES.into_iter().find_map(read).and_then(|text| {
        let rendered = environment::render(&Text::of_file("", &text), &variables).ok()?;
        let file = Text::of_file("", &(rendered + &environment::overrides(&variables)));
        of_connection(connection(&yaml::parse(&file).ok()?, &file)?, "catalog", &file)
    });
    let of_dbt = || {
        let file = Text::of_file(TARGET_FILE, bundle.files().get(TARGET_FILE)?);
        of_connection(&yaml::parse(&file).ok()?, "database", &file)
    };
    of_sqlmesh.or_else(of_dbt).unwrap_or_default()
}

/// That of the default gateway.
fn connection<'n>(root: &'n Node, file: &Text) -> Option<&'n Node> {
    let of_gateway = || {
        let gateways = root.get("gateways").or(root.get("gateway"))?;
        let entries = gateways.entries(file).ok()?;
        let default = root.get("default_gateway").and_then(|name| name.text(file).ok());
        let named = default.and_then(|it| entries.iter().find(|e| e.key.eq_ignore_ascii_case(&it)));
        gateways.get("connection").or(named.or(entries.first())?.node.get("connection"))
    };
    of_gateway().or(root.get("default_connection"))
}

fn of_connection(connection: &Node, catalog_key: &str, file: &Text) -> Option<Destination> {
    let text = |key| connection.get(key)?.text(file).ok();
    let engine = text("type")?.to_lowercase();
    let target = Target::ALL.into_iter().find(|target| target.speaks(&engine))?;
    Some(Destination::new(target, text(catalog_key).as_deref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(config: &str) -> Destination {
        let read = |path: &str| (path == "config.yaml").then(|| config.to_owned());
        configured_destination(&Bundle::default(), &read, &[("C".into(), "Lake".into())].into())
    }

    #[test]
    fn the_default_gateways_connection_decides() {
        let gateways = "gateways:
  a: {connection: {type: duckdb}}
  b: {connection: {type: trino, catalog: \"{{ env_var('C') }}\"}}";
        assert_eq!(of(gateways), Destination::default());
        let lake = Destination::new(Target::Trino, Some("lake"));
        assert_eq!(of(&format!("{gateways}\ndefault_gateway: B")), lake);
        assert_eq!(of("gateways: {connection: {type: trino, catalog: lake}}"), lake);
        assert_eq!(of("model_defaults: {dialect: trino}"), Destination::default());
    }
}
