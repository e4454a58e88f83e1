select * from {{ ref('loans') }} where status = 'open' and fee > 0
