{{ config(
    incremental_strategy='merge',
    unique_key='loan_id',
    merge_update_columns=['fee'],
    incremental_predicates=["DBT_INTERNAL_DEST.status = 'open'"]
) }}

select loan_id, status, fee from {{ ref('stg_loans') }}
