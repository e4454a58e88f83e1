select plan, count(*) as members, sum(fees) as fees from {{ ref('member_totals') }} group by 1
