name: library
version: 1.0.0
profile: library

model-paths: [models]
seed-paths: [data]

vars:
  statuses: [open, returned, lost]
  fee_scale: 2
  toolbox:
    unit: loan
    origin: "{{ ref('stg_loans') }}"

on-run-start:
  - set work_mem = '16MB'

models:
  +materialized: view
  library:
    +tags: [library]
    staging:
      +schema: staging
    marts:
      +materialized: "{{ env_var('LIBRARY_MARTS', 'table') }}"
      +group: circulation
      +grants: {select: [public]}
      retired:
        +enabled: "{{ (target.name == 'archive') | as_bool }}"
    increments:
      +materialized: incremental
      +schema: history
  toolbox:
    +schema: tools

seeds:
  library:
    +schema: reference
    branches:
      +column_types: {postcode: varchar(8)}

snapshots:
  +schema: history
