{{ config(
    incremental_strategy='microbatch',
    unique_key=['day', 'branch'],
    event_time='day',
    begin='2024-01-01',
    batch_size='day',
    lookback=2
) }}

select cast(seen_at at time zone 'utc' as date) as day, branch, count(*) as visits
from {{ source('desk', 'visits') }}
group by 1, 2
