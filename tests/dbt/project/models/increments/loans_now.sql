{{ config(incremental_strategy='merge', unique_key=['loan_id', 'branch'], merge_exclude_columns=['first_status']) }}

select loan_id, branch, status, status as first_status, fee, changed_at from {{ ref('stg_loans') }}
{% if is_incremental() %}
where changed_at >= (select max(changed_at) from {{ this }})
{% endif %}
