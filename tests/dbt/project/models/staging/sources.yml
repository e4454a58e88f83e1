version: 2

sources:
  - name: desk
    schema: raw
    tables:
      - name: members
        columns:
          - name: id
            data_tests: [unique, not_null]
      - name: loans
        identifier: LoanLog
      - name: visits
        config:
          event_time: seen_at
