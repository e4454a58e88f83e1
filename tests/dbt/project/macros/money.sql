{% macro in_units(column, scale=var('fee_scale')) %}
  {{ return(adapter.dispatch('in_units')(column, scale)) }}
{% endmacro %}

{% macro default__in_units(column, scale) %}{{ column }} / 100{% endmacro %}

{% macro postgres__in_units(column, scale) -%}
  round({{ column }} / 100.0, {{ scale }})
{%- endmacro %}

{# Takes the place of the package's own. #}
{% macro default__separator() %}{{ return('/') }}{% endmacro %}
