select plan, count(*) as members from {{ ref('member_totals') }} group by 1
