select id as loan_id, member_id, branch, status, {{ in_units('fee_cents') }} as fee, changed_at
from {{ source('desk', 'loans') }}
-- A comment at the end
