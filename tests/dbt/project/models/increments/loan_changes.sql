select loan_id, status, changed_at from {{ ref('stg_loans') }}
{% if is_incremental() %}
where changed_at > (select max(changed_at) from {{ this }})
{% endif %}
