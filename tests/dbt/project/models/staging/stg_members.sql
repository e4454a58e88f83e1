select {{ toolbox.columns_of(source('desk', 'members'), without=['email']) }},
  {{ dbt.split_part('email', "'@'", 2) }} as domain
from {{ source('desk', 'members') }}
