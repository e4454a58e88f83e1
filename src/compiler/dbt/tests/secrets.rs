//! What is taken from the client's disk and environment, and what never is.

use std::collections::BTreeMap;

use super::*;
use crate::compiler::{Bundle, Catalog, Draft, gather};

const PROJECT: &str = "select '{{ env_var('REGION', 'none') }}' as region
--- dbt_project.yml\nname: p\nprofile: team\nmodel-paths: [models, \"{{ env_var('MORE', './more/') }}\"]
--- profiles.yml
team:
  target: dev
  outputs:
    dev: {type: postgres, schema: \"{{ env_var('SCHEMA', 'mine') }}\", password: hunter2}
    prod: {type: postgres, schema: ours, password: \"{{ env_var('DB_PASSWORD') }}\"}
--- packages.yml\npackages: [{git: 'https://me:hunter2@example.com/a.git'}]
--- target/manifest.json\nhunter2
--- macros/a.sql\n{% macro key() %}{{ env_var('API_TOKEN', '') }}{% endmacro %}";

fn gathered(text: &str, variables: &[(&str, &str)]) -> Bundle {
    let files = files(text);
    let variables: BTreeMap<_, _> =
        variables.iter().map(|(k, v)| (k.to_string(), v.to_string())).collect();
    let read = |path: &str| Ok(files[path].clone().into_bytes());
    gather(&Vec::from_iter(files.keys().cloned()), &read, &variables).unwrap()
}

fn queries(bundle: &Bundle) -> Result<String, String> {
    assert!(!format!("{bundle:?}").contains("hunter2"), "{bundle:?}");
    assert_eq!(&Bundle::new(bundle.files().clone()).unwrap(), bundle);
    let project = Draft::load(bundle).compile(&Catalog::default()).map_err(|it| it.to_string())?;
    Ok(project
        .models
        .values()
        .map(|it| format!("{}: {}", it.name, it.query.as_ref().unwrap()))
        .collect())
}

#[test]
fn the_client_settles_the_target_and_the_server_takes_the_fallbacks() {
    let posted = Bundle::new(files(PROJECT)).unwrap();
    assert_eq!(queries(&posted).unwrap(), "mine.m: select 'none' as region");
    let variables = [
        ("DBT_TARGET", "prod"),
        ("REGION", "eu"),
        ("DB_PASSWORD", "hunter2"),
        ("API_TOKEN", "hunter2"),
        ("OTHER", "hunter2"),
    ];
    assert_eq!(queries(&gathered(PROJECT, &variables)).unwrap(), "ours.m: select 'eu' as region");

    let pinned = format!("{PROJECT}\n--- dbt_target.yml\nschema: fixed\nenv: {{REGION: us}}");
    assert_eq!(queries(&gathered(&pinned, &variables)).unwrap(), "fixed.m: select 'us' as region");
    let secret = format!("{PROJECT}\n--- more/n.sql\nselect '{{{{ key() }}}}'");
    assert!(
        queries(&gathered(&secret, &variables))
            .unwrap_err()
            .contains("API_TOKEN is named like a secret")
    );
}

#[test]
fn a_profile_that_cannot_be_read_is_not_quoted() {
    let broken = PROJECT.replace("'SCHEMA', 'mine'", "'SCHEMA'");
    let errors = Bundle::new(files(&broken)).unwrap_err().into_vec();
    assert!(lines(&errors).starts_with("profiles.yml:4:"), "{errors:?}");
    assert!(!format!("{errors:?}").contains("hunter2"), "{errors:?}");
}

#[test]
fn only_the_files_that_dbt_reads_are_gathered() {
    let more = "\n--- .dbtignore\ndrafts/\n--- models/drafts/a.sql\n\n--- models/.#m.sql\n\n--- notes/a.sql\n
--- config.py\n\n--- governance.yaml\n\n--- dbt_packages/k/dbt_project.yml\nname: k
--- dbt_packages/k/macros/a.sql\n\n--- dbt_packages/k/integration_tests/models/a.sql\n";
    let bundle = gathered(&format!("{PROJECT}{more}"), &[]);
    insta::assert_snapshot!(Vec::from_iter(bundle.files().keys().cloned()).join(" "), @".dbtignore dbt_packages/k/dbt_project.yml dbt_packages/k/macros/a.sql dbt_project.yml dbt_target.yml governance.yaml macros/a.sql models/m.sql packages.yml");
}
