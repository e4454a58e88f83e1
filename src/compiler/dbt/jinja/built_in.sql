{# The macros that dbt gives every project, for PostgreSQL. Values and types are dbt's. #}

{# Names #}

{% macro generate_schema_name(custom_schema_name=none, node=none) -%}
  {{ target.schema if custom_schema_name is none else target.schema ~ '_' ~ custom_schema_name | trim }}
{%- endmacro %}

{% macro generate_schema_name_for_env(custom_schema_name=none, node=none) -%}
  {{ custom_schema_name | trim if custom_schema_name and target.name == 'prod' else target.schema }}
{%- endmacro %}

{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
  {%- set suffix = '_v' ~ node.version | string | replace('.', '_') if node.version else '' -%}
  {{ custom_alias_name | trim if custom_alias_name else node.name ~ suffix }}
{%- endmacro %}

{# Hooks all run around the batch. #}

{% macro before_begin(sql) %}{{ sql }}{% endmacro %}
{% macro in_transaction(sql) %}{{ sql }}{% endmacro %}
{% macro after_commit(sql) %}{{ sql }}{% endmacro %}
{% macro set_sql_header(config) %}{{ config(sql_header=caller()) }}{% endmacro %}
{% macro should_store_failures() %}{{ return(false) }}{% endmacro %}

{# Tests #}

{% test not_null(model, column_name) -%}
  select * from {{ model }} where {{ column_name }} is null
{%- endtest %}

{% test unique(model, column_name) -%}
  select {{ column_name }} as repeated, count(*) as times from {{ model }}
  where {{ column_name }} is not null group by 1 having count(*) > 1
{%- endtest %}

{% test accepted_values(model, column_name, values, quote=true) -%}
  select {{ column_name }} as unexpected, count(*) as times from {{ model }}
  where ({{ column_name }}) not in (
    {%- for value in values %}{{ dbt.string_literal(value) if quote else value }}{{ ', ' if not loop.last }}{% endfor -%}
  ) group by 1
{%- endtest %}

{% test relationships(model, column_name, to, field) -%}
  select orphan from (select {{ column_name }} as orphan from {{ model }}) as referring
  where orphan is not null and not exists (
    select 1 from (select {{ field }} as known from {{ to }}) as referred where known = orphan
  )
{%- endtest %}

{# Types #}

{% macro type_string() %}TEXT{% endmacro %}
{% macro type_timestamp() %}timestamp{% endmacro %}
{% macro type_float() %}float{% endmacro %}
{% macro type_numeric() %}numeric(28,6){% endmacro %}
{% macro type_bigint() %}bigint{% endmacro %}
{% macro type_int() %}integer{% endmacro %}
{% macro type_boolean() %}boolean{% endmacro %}
{% macro cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro safe_cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro cast_bool_to_text(field) %}cast({{ field }} as {{ dbt.type_string() }}){% endmacro %}

{# Text #}

{% macro concat(fields) %}{{ fields | join(' || ') }}{% endmacro %}
{% macro hash(field) %}md5(cast({{ field }} as {{ dbt.type_string() }})){% endmacro %}
{% macro length(expression) %}length({{ expression }}){% endmacro %}
{% macro position(substring_text, string_text) %}position({{ substring_text }} in {{ string_text }}){% endmacro %}
{% macro replace(field, old_chars, new_chars) %}replace({{ field }}, {{ old_chars }}, {{ new_chars }}){% endmacro %}
{% macro right(string_text, length_expression) %}right({{ string_text }}, {{ length_expression }}){% endmacro %}
{% macro split_part(string_text, delimiter_text, part_number) %}split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }}){% endmacro %}
{% macro escape_single_quotes(expression) %}{{ expression | string | replace("'", "''") }}{% endmacro %}
{% macro string_literal(value) %}'{{ value }}'{% endmacro %}

{# Sets, aggregates and arrays #}

{% macro except() %}except{% endmacro %}
{% macro intersect() %}intersect{% endmacro %}
{% macro equals(expr1, expr2) %}(({{ expr1 }}) is not distinct from ({{ expr2 }})){% endmacro %}
{% macro any_value(expression) %}min({{ expression }}){% endmacro %}
{% macro bool_or(expression) %}bool_or({{ expression }}){% endmacro %}

{% macro listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  {%- set order = order_by_clause or '' -%}
  {%- if limit_num -%}
    array_to_string((array_agg({{ measure }} {{ order }}))[1:{{ limit_num }}], {{ delimiter_text }})
  {%- else -%}
    string_agg({{ measure }}, {{ delimiter_text }} {{ order }})
  {%- endif -%}
{%- endmacro %}

{% macro array_construct(inputs=[], data_type='integer') -%}
  array[{{ inputs | join(', ') }}]{{ '::' ~ data_type ~ '[]' if not inputs }}
{%- endmacro %}
{% macro array_append(array, new_element) %}array_append({{ array }}, {{ new_element }}){% endmacro %}
{% macro array_concat(array_1, array_2) %}array_cat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{# Time #}

{% macro current_timestamp() %}now(){% endmacro %}
{% macro current_timestamp_backcompat() %}cast(now() as timestamp){% endmacro %}
{% macro current_timestamp_in_utc_backcompat() %}(now() at time zone 'utc'){% endmacro %}
{% macro snapshot_get_time() %}cast(now() as timestamp){% endmacro %}
{% macro date(year, month, day) %}make_date({{ year }}, {{ month }}, {{ day }}){% endmacro %}
{% macro date_trunc(datepart, date) %}date_trunc('{{ datepart }}', {{ date }}){% endmacro %}

{% macro dateadd(datepart, interval, from_date_or_timestamp) -%}
  {%- set step = '3 month' if datepart | lower == 'quarter' else '1 ' ~ datepart -%}
  ({{ from_date_or_timestamp }} + interval '{{ step }}' * ({{ interval }}))
{%- endmacro %}

{% macro last_day(date, datepart) -%}
  cast({{ dbt.dateadd(datepart, 1, dbt.date_trunc(datepart, date)) }} - interval '1 day' as date)
{%- endmacro %}

{# Counts the boundaries between the two. A week starts on Sunday. #}
{% macro datediff(first_date, second_date, datepart) -%}
  {%- set part = datepart | lower -%}
  {%- set per_year = {'year': 1, 'quarter': 4, 'month': 12} -%}
  {%- set per_second = {'hour': '/ 3600', 'minute': '/ 60', 'second': '', 'millisecond': '* 1000', 'microsecond': '* 1000000'} -%}
  {%- set a, b = 'cast(' ~ first_date ~ ' as date)', 'cast(' ~ second_date ~ ' as date)' -%}
  {%- if part == 'day' -%}
    ({{ b }} - {{ a }})
  {%- elif part == 'week' -%}
    ((cast(date_trunc('week', {{ b }} + 1) as date) - cast(date_trunc('week', {{ a }} + 1) as date)) / 7)
  {%- elif part in per_year -%}
    ((date_part('year', {{ b }}) - date_part('year', {{ a }})) * {{ per_year[part] }}
    {%- if part != 'year' %} + date_part('{{ part }}', {{ b }}) - date_part('{{ part }}', {{ a }}){% endif %})
  {%- elif part in per_second -%}
    round(date_part('epoch', date_trunc('{{ part }}', cast({{ second_date }} as timestamp))
      - date_trunc('{{ part }}', cast({{ first_date }} as timestamp))) {{ per_second[part] }})
  {%- else -%}
    {{ exceptions.raise_compiler_error('`datediff` cannot count in `' ~ datepart ~ '`') }}
  {%- endif -%}
{%- endmacro %}

{% macro generate_series(upper_bound) -%}
  select generated_number from generate_series(1, {{ upper_bound }}) as series (generated_number)
{%- endmacro %}

{% macro date_spine(datepart, start_date, end_date) -%}
  select * from (
    select {{ dbt.dateadd(datepart, 'step - 1', start_date) }} as date_{{ datepart }}
    from generate_series(1, cast({{ dbt.datediff(start_date, end_date, datepart) }} as integer)) as steps (step)
  ) as spine where date_{{ datepart }} <= {{ end_date }}
{%- endmacro %}
