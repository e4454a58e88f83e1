unit_tests:
  - name: only_later_changes_are_added
    model: loan_changes
    overrides:
      macros: {is_incremental: true}
    given:
      - input: ref('stg_loans')
        rows:
          - {loan_id: 1, changed_at: "2024-01-01 00:00:00"}
          - {loan_id: 2, changed_at: "2024-01-03 00:00:00"}
      - input: this
        format: sql
        rows: select timestamp '2024-01-02' as changed_at
    expect:
      rows: [{loan_id: 2}]
