{{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='day',
          event_time='day', batch_size='day', begin='2024-01-01') }}

select day, count(*) as orders from {{ source('raw', 'orders') }} group by day
