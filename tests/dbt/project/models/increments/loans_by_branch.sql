{{ config(unique_key='branch') }}

select branch, loan_id, {{ 'true' if is_incremental() else 'false' }} as came_later
from {{ ref('stg_loans') }}
{% if is_incremental() %}where changed_at >= '2024-01-04'{% endif %}
