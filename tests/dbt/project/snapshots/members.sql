{% snapshot members_by_time %}
  {{ config(unique_key='id', strategy='timestamp', updated_at='updated_at', invalidate_hard_deletes=true) }}
  select * from {{ source('desk', 'members') }}
{% endsnapshot %}

{% snapshot member_emails %}
  {{ config(target_schema='lib_audit', unique_key="'m' || id", strategy='check', check_cols=['email']) }}
  select id, email, plan from {{ source('desk', 'members') }}
{% endsnapshot %}
