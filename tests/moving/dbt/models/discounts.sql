select c.id, t.discount
from {{ ref('customers') }} as c join {{ ref('tiers') }} as t on t.tier = c.tier
where c.dbt_valid_to is null
