{%- set origin = "timestamp '2022-11-26 22:59:30.25'" -%}

with days as ({{ dbt.date_spine('week', dbt.date(2023, 12, 17), dbt.date(2024, 1, 8)) }})

select date_week,
  {%- for part in ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'] %}
  {{ dbt.datediff(origin, 'date_week', part) }} as {{ part }}s_since,
  {{ dbt.datediff('date_week', origin, part) }} as {{ part }}s_until,
  {%- endfor %}
  {{ dbt.dateadd('month', -2, 'date_week') }} as earlier,
  {{ dbt.last_day('date_week', 'quarter') }} as quarter_end,
  {{ dbt.date_trunc('month', 'date_week') }} as month_start
from days
