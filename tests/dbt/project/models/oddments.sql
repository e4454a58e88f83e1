{%- set seen = {'a': 1} -%}
{%- do seen.update({'b': [1, 'x', none, true]}) -%}
{%- set ns = namespace(words=[]) -%}
{%- for word in 'one two three'.split() if word != 'two' %}{% do ns.words.append(word | upper) %}{% endfor -%}

select
  {{ dbt.string_literal(dbt.escape_single_quotes(seen | string)) }}::text as printed,
  {{ dbt.string_literal(tojson(seen)) }}::text as as_json,
  '{{ ns.words | join("-") }} {{ modules.re.sub("(\d+)", "<\\1>", "a12b") }} {{ 7 / 2 }} {{ none }}'::text as worked_out,
  '{{ this.schema }}.{{ this.name }} {{ model.config.materialized }} {{ target.type }}'::text as itself,
  {{ dbt.hash('code') }} as hashed,
  {{ dbt.concat(['code', "'@'", dbt.right('"Branch Name"', 3)]) }} as "code@name",
  {{ dbt.position("'t'", '"Branch Name"') }} as t_at,
  {{ dbt.safe_cast('shelves', dbt.type_numeric()) }} as shelves,
  {{ dbt.cast_bool_to_text('has_lift') }} as lift,
  {{ dbt.array_append(dbt.array_construct([1, 2]), 'shelves') }} @> array[120] as is_large,
  (select {{ dbt.listagg('code', "'+'", 'order by code desc', 2) }} from {{ ref('branches') }}) as last_codes
from {{ ref('branches') }}
