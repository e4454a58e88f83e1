{{ config(materialized='materialized_view') }}

select latest.plan, latest.fees, older.members
from {{ ref('plans') }} as latest join {{ ref('plans', v=1) }} as older using (plan)
