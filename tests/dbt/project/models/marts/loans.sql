{{ config(
    indexes=[{'columns': ['member_id']}],
    post_hook="update {{ this }} set branch = '?' where branch is null"
) }}

select loan_id, member_id, branch, status, fee, {{ toolbox.joined(['loan_id', 'branch']) }} as label
from {{ ref('stg_loans') }}
