select '{{ var("unit") }}'::text as unit, count(*) as tally from {{ var('origin') }}
