snapshots:
  - name: members_in_full
    relation: ref('stg_members')
    config:
      unique_key: [id, name]
      strategy: check
      check_cols: all
      hard_deletes: new_record
      dbt_valid_to_current: "'9999-12-31'::timestamp"
      snapshot_meta_column_names: {dbt_valid_from: since, dbt_valid_to: until_when}
