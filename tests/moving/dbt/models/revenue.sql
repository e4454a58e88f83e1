{{ config(materialized='table') }}

select day, SUM(total) AS revenue from {{ ref('orders') }} group by day
