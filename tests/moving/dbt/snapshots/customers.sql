{% snapshot customers %}
{{ config(unique_key='id', strategy='timestamp', updated_at='updated_at') }}
select id, tier, updated_at from {{ source('raw', 'customers') }}
{% endsnapshot %}
