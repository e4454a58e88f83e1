//! What templates give, and where their faults are said to be.

use super::*;

/// What `template` prints, beside the macros in `macros`.
#[track_caller]
fn printed(template: &str, macros: &str) -> String {
    let project = compile(&format!("select $${template}$$ as a\n--- macros/a.sql\n{macros}"));
    project.models[&name("s.m")].query.as_ref().unwrap().split("$$").nth(1).unwrap().into()
}

#[test]
fn expressions_give_what_python_does() {
    for (template, expected) in [
        (
            "{{ none }} {{ true }} {{ ['a', 1] }} {{ {'a': none} }} {{ missing }}.",
            "None True ['a', 1] {'a': None} .",
        ),
        (
            "{% set l = [] %}{% set same = l %}{% do same.append(1) %}{{ l.append(2) or '' }}{{ l }}",
            "[1, 2]",
        ),
        (
            "{% set l = 'b a'.split() + ['c'] %}{% do l.remove('c') %}{% do l.sort() %}{{ l.pop() }}{{ l }}",
            "b['a']",
        ),
        (
            "{% set d = {'k': []} %}{% do d['k'].extend([1]) %}{% do d.update(z=2, a=3) %}{{ d.pop('z') }}{{ d }}",
            "2{'k': [1], 'a': 3}",
        ),
        (
            "{% set a, b = 1, [2][0] %}{{ '%s-%s' % (a, b) }} {{ '%03d' % b | abs ~ '!' }} {{ 7 % 4 }}",
            "1-2 002! 3",
        ),
        ("{% do 1 if true else 2 %}{{ 'a' in ['a'] and 'b' not in {'c': 1} }}", "True"),
        ("{% raw %}{% set a = [1] %}{% endraw %}{# {{ [ #}", "{% set a = [1] %}"),
        (
            "{{ modules.re.sub('(\\w+)@', '\\\\1 at ', 'me@here') }} {{ modules.re.match('b', 'ab') }}",
            "me at here None",
        ),
        (
            "{{ fromjson('{\"a\": [1]}').a[0] }} {{ tojson({'a': (1, 'b')}) }} {{ '7'.zfill(3) }}",
            "1 {\"a\": [1, \"b\"]} 007",
        ),
        (
            "{{ zip([1, 2], 'ab') | map('join') | join(' ') }} {{ set([1, 1]) | length }} {{ none is iterable }}",
            "1a 2b 1 False",
        ),
        (
            "{{ this }} {{ this.include(schema=false) }} {{ this is mapping }} {{ this | replace('\"', '') }}",
            "\"s\".\"m\" \"m\" True s.m",
        ),
        (
            "{% if 'x' | int == 0: %}{{ '3.7' | int }}{% else: %}no{% endif %}{{ 'abc'.index('c') }}",
            "32",
        ),
        ("{{ modules.datetime.date(2024, 2, 3).strftime('%d.%m') }}", "03.02"),
    ] {
        assert_eq!(printed(template, ""), expected, "{template}");
    }
}

#[test]
fn macros_return_values_and_take_any_arguments() {
    let macros = "{% macro pair(a, b=a ~ '!') %}ignored{{ return([a, b]) }}never{% endmacro %}
        {%- macro grow(list) %}{% do list.append(varargs + [kwargs]) %}{% endmacro %}
        {% macro wrap() -%} <{{ caller() }}> {%- endmacro %}
        {% macro unused() %}{{ ) }}{% endmacro %}";
    assert_eq!(printed("{{ pair('x')[1] }} {{ p.pair(b=2, a=1) }}", macros), "x! [1, 2]");
    assert_eq!(printed("{% set l = [] %}{{ grow(l, 1, k=2) }}{{ l }}", macros), "[[1, {'k': 2}]]");
    assert_eq!(printed("{% call wrap() %}in{% endcall %}", macros), "<in>");
}

#[test]
fn dispatch_prefers_the_adapter_then_the_project_unless_an_order_is_given() {
    let project = |macros: &str, settings: &str| {
        query(&format!(
            "select {{{{ k.pick() }}}}, {{{{ dbt.length('1') }}}} as n\n--- macros/a.sql\n{macros}
--- dbt_packages/k/dbt_project.yml\nname: k\n--- dbt_packages/k/macros/a.sql
{{% macro pick() %}}{{{{ adapter.dispatch('pick', 'k')() }}}}{{% endmacro %}}
{{% macro default__pick() %}}1{{% endmacro %}} {{% macro postgres__pick() %}}2{{% endmacro %}}
--- dbt_project.yml\nname: p\n{settings}"
        ))
    };
    let own =
        "{% macro default__pick() %}3{% endmacro %}{% macro postgres__length(x) %}4{% endmacro %}";
    assert_eq!(project("", ""), "select 2, length(1) as n");
    assert_eq!(project(own, ""), "select 3, 4 as n");
    assert_eq!(
        project(own, "dispatch: [{macro_namespace: k, search_order: [k]}]"),
        "select 2, 4 as n"
    );
}

#[test]
fn the_time_is_that_of_the_run_and_an_at_sign_is_only_sql() {
    let sql = query(
        "{{ config(materialized='table') }} select '{{ run_started_at }}' as \"a@b\", @x as c from t",
    );
    assert_eq!(sql, "select '2024-01-06 00:30:00+00:00' as \"a@b\", @x as c from t");
}

#[test]
fn a_fault_is_placed_in_the_projects_own_files() {
    let package = "\n--- dbt_packages/k/dbt_project.yml\nname: k\n--- dbt_packages/k/macros/a.sql
{% macro strict() %}\n{{ exceptions.raise_compiler_error('no good') }}{% endmacro %}
--- macros/own.sql\n{% macro own() %}\n\n  {{ 1 + 'a' }}{% endmacro %}";
    let error = |sql: &str| errors(&format!("select 1 as a\n{sql}{package}"));
    insta::assert_snapshot!([
        error(", {{ k.strict() }}"),
        error(", {{ own() }}"),
        error(", {{ dbt_utils.star(this) }}"),
        error("from {{ ref('n') }}"),
        error("from {{ source('a', 'b') }}"),
        error(", {{ var('absent') }}"),
        error(", {{ env_var('ABSENT') }}"),
        error("{% if %}"),
        error("{% set x = [1] %}, (2"),
        error("{% if execute %}{{ run_query('select 1') }}{% endif %}"),
        error("{% if execute %}{{ graph.nodes }}{% endif %}"),
    ].join("\n"), @r#"
    models/m.sql:2:7: cannot render the Jinja: no good (in dbt_packages/k/macros/a.sql:2)
    macros/own.sql:3:6: cannot render the Jinja: tried to use + operator on unsupported types number and string (called from models/m.sql:2)
    models/m.sql:2:15: cannot render the Jinja: `dbt_utils` is undefined (if it is a package, install it with `dbt deps`)
    models/m.sql:2:9: cannot render the Jinja: there is no model `n`; did you mean `m`?
    models/m.sql:2:9: cannot render the Jinja: there is no source `a.b`
    models/m.sql:2:6: cannot render the Jinja: `vars` in dbt_project.yml has no `absent`
    models/m.sql:2:6: cannot render the Jinja: the variable ABSENT is not set, and has no default
    models/m.sql:2:7: cannot render the Jinja: syntax error: unexpected end of block
    models/m.sql:2:20: this `(` is never closed
    models/m.sql:2:20: cannot render the Jinja: `run_query` needs dbt itself (plan with `assent` where `dbt` is installed, or named by ASSENT_DBT)
    models/m.sql:2:20: cannot render the Jinja: `graph` needs dbt itself (plan with `assent` where `dbt` is installed, or named by ASSENT_DBT)
    "#);
}

#[test]
fn a_template_that_would_not_end_is_refused() {
    let macros = "\n--- macros/a.sql\n{% macro deep() %}{{ deep() }}{% endmacro %}
{% macro wide(n) %}{% if n %}{{ wide(n - 1) }}{{ wide(n - 1) }}{% endif %}{% endmacro %}";
    for (template, cause) in [
        ("{{ deep() }}", "limit of 100 levels"),
        ("{{ wide(60) }}", "limit of 2,000,000 steps"),
        (
            "{% for _ in range(9) %}{{ fromyaml('&a [*a]') }}{% endfor %}",
            "limit of 2,000,000 steps",
        ),
        ("{% set l = [] %}{% do l.append(l + [1]) %}{{ l }}", "holds itself"),
        ("{% set ns = namespace() %}{% set ns.a = (ns,) %}{{ ns ~ '' }}", "holds itself"),
        (
            "{% set ns = namespace(a=1) %}{% for _ in range(90) %}{% set ns.a = [ns.a, ns.a] %}{% endfor %}{{ {ns.a: 1} }}",
            "too large",
        ),
        (
            "{% set l = [1] %}{% for _ in range(60) %}{% do l.extend(l) %}{% endfor %}",
            "limit of 2,000,000 steps",
        ),
        ("{% set l = [] %}{% do l.append(l) %}{{ config(tags=l) }}", "nested too deep"),
    ] {
        let found = errors(&format!("{template}{macros}"));
        assert!(found.contains(cause), "{template}: {found}");
    }
}

#[test]
fn columns_come_from_the_sql_and_a_sources_wait_for_the_warehouse() {
    let star = |of: &str| {
        format!(
            "select {{{{ adapter.get_columns_in_relation({of}) | map(attribute='name') | reject('eq', 'b') | join(', ') }}}}
             from {{{{ {of} }}}}\n--- models/n.sql\nselect 1 as a, 2 as b, 3 as c
--- models/s.yml\nsources: [{{name: raw, tables: [{{name: t}}]}}]"
        )
    };
    assert_eq!(query(&star("ref('n')")), "select a, c from built.n as \"n\"");
    assert!(warnings(&star("source('raw', 't')")).contains("the columns of `raw.t` are not known"));
    let typed = star("source('raw', 't')").replace("'name'", "'data_type'");
    assert!(errors(&typed).contains("a column's type needs dbt itself"));
}

#[test]
fn what_only_dbt_knows_is_never_passed_over() {
    let columns = "adapter.get_columns_in_relation(ref('n'))";
    for asks in [
        format!("{columns} | selectattr('dtype', 'equalto', 'integer') | list | length"),
        format!("{columns}[0].is_string() if execute"),
        "modules.itertools.product([1], [2])".into(),
    ] {
        let found =
            errors(&format!("select {{{{ {asks} }}}} as a\n--- models/n.sql\nselect 1 as a"));
        assert!(found.contains("needs dbt itself (plan with `assent` where"), "{found}");
    }
}

#[test]
fn a_watermark_from_a_query_is_refused() {
    let model = "{{ config(materialized='incremental') }} select 1 as id {% if is_incremental() %}
                 where 1 > {{ run_query('select max(id) from ' ~ this).columns[0][0] }} {% endif %}";
    assert!(errors(model).contains("its answer would stay the same for every run"));
}

#[test]
fn yes_and_no_are_booleans_unless_quoted() {
    let model = "select {{ 1 if var('a') else 2 }} as a, '{{ var('b') }}' as b
--- dbt_project.yml\nname: p\nvars: {a: no, b: 'no'}";
    assert_eq!(query(model), "select 2 as a, 'no' as b");
}
