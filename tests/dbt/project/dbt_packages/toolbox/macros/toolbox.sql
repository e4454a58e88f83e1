{% macro columns_of(relation, without=[]) %}
  {% if not execute %}{{ return('*') }}{% endif %}
  {% set names = [] %}
  {% for column in adapter.get_columns_in_relation(relation) if column.name not in without %}
    {% do names.append(column.quoted) %}
  {% endfor %}
  {{ return(names | join(', ')) }}
{% endmacro %}

{% macro joined(columns) -%}
  concat_ws('{{ adapter.dispatch('separator', 'toolbox')() }}', {{ columns | join(', ') }})
{%- endmacro %}

{% macro default__separator() %}{{ return('-') }}{% endmacro %}

{% test holds(model, condition) %}
  {{ config(fail_calc='coalesce(sum(broken), 0)') }}
  select count(*) filter (where not ({{ condition }})) as broken from {{ model }}
{% endtest %}
