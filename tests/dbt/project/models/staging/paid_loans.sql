{{ config(materialized='ephemeral') }}

with loans as (select * from {{ ref('stg_loans') }})
select * from loans where fee > 0
