{{ config(alias='members') }}
{%- set totals = [] -%}
{%- for status in var('statuses') -%}
  {%- do totals.append("count(*) filter (where loans.status = '%s') as %s_loans" % (status, status)) -%}
{%- endfor %}

select members.id as member_id, members.plan, {{ totals | join(', ') }},
  (select sum(fee) from {{ ref('paid_loans') }} as paid where paid.member_id = members.id) as fees
from {{ ref('stg_members') }} as members
left join {{ ref('loans') }} as loans on loans.member_id = members.id
group by 1, 2
