name: toolbox
version: 1.0.0

vars:
  unit: row

models:
  toolbox:
    +materialized: table
    +schema: toolbox
