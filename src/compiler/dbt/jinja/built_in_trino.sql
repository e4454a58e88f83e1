{# Those of `built_in.sql` that Trino spells otherwise. #}

{% macro type_string() %}varchar{% endmacro %}
{% macro type_timestamp() %}timestamp(6){% endmacro %}
{% macro type_float() %}double{% endmacro %}
{% macro type_numeric() %}decimal(28, 6){% endmacro %}
{% macro safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}

{% macro hash(field) %}lower(to_hex(md5(to_utf8(cast({{ field }} as varchar))))){% endmacro %}
{% macro right(string_text, length_expression) -%}
  reverse(substr(reverse({{ string_text }}), 1, {{ length_expression }}))
{%- endmacro %}
{% macro split_part(string_text, delimiter_text, part_number) -%}
  element_at(split({{ string_text }}, {{ delimiter_text }}), {{ part_number }})
{%- endmacro %}

{% macro listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  {%- set items = 'array_agg(' ~ measure ~ ' ' ~ (order_by_clause or '') ~ ')' -%}
  array_join({{ 'slice(' ~ items ~ ', 1, ' ~ limit_num ~ ')' if limit_num else items }}, {{ delimiter_text }})
{%- endmacro %}

{% macro array_append(array, new_element) %}concat({{ array }}, array[{{ new_element }}]){% endmacro %}
{% macro array_concat(array_1, array_2) %}concat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{% macro current_timestamp_in_utc_backcompat() %}cast(now() at time zone 'UTC' as timestamp(6)){% endmacro %}
{% macro date(year, month, day) %}date(format('%04d-%02d-%02d', {{ year }}, {{ month }}, {{ day }})){% endmacro %}

{% macro dateadd(datepart, interval, from_date_or_timestamp) -%}
  date_add('{{ datepart }}', {{ interval }}, {{ from_date_or_timestamp }})
{%- endmacro %}

{% macro last_day(date, datepart) -%}
  cast({{ dbt.dateadd(datepart, 1, dbt.date_trunc(datepart, date)) }} - interval '1' day as date)
{%- endmacro %}

{# Counts the boundaries between the two. A week starts on Sunday. #}
{% macro datediff(first_date, second_date, datepart) -%}
  {%- set shift = " + interval '1' day" if datepart | lower == 'week' else '' -%}
  date_diff('{{ datepart }}',
    date_trunc('{{ datepart }}', cast({{ first_date }} as timestamp(6)){{ shift }}),
    date_trunc('{{ datepart }}', cast({{ second_date }} as timestamp(6)){{ shift }}))
{%- endmacro %}

{# A `sequence` has at most 10,000 items, and cannot be empty. #}
{% macro generate_series(upper_bound) -%}
  select 100 * hundreds + ones as generated_number
  from (select {{ upper_bound }} as most) as bound
  cross join unnest(sequence(0, greatest(most, 0) / 100)) as high (hundreds)
  cross join unnest(sequence(1, 100)) as low (ones)
  where 100 * hundreds + ones <= most
{%- endmacro %}

{% macro date_spine(datepart, start_date, end_date) -%}
  select * from (
    select {{ dbt.dateadd(datepart, 'generated_number - 1', start_date) }} as date_{{ datepart }}
    from ({{ dbt.generate_series(dbt.datediff(start_date, end_date, datepart)) }}) as steps
  ) as spine where date_{{ datepart }} <= {{ end_date }}
{%- endmacro %}
