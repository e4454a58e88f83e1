groups:
  - name: circulation
    owner: {email: desk@example.com}

exposures:
  - name: front_desk
    type: dashboard
    owner: {email: reports@example.com}
    depends_on: ["ref('member_totals')"]

models:
  - name: loans
    description: "{{ doc('loans') }}"
    config:
      contract: {enforced: true}
    constraints:
      - {type: check, expression: fee >= 0}
    data_tests:
      - toolbox.holds:
          arguments: {condition: "fee < {{ var('fee_scale') * 50 }}"}
    columns:
      - name: loan_id
        data_type: integer
        constraints: [{type: primary_key}]
      - name: member_id
        data_type: int
        description: Who borrowed it
        data_tests:
          - relationships:
              arguments: {to: "ref('member_totals')", field: member_id}
      - name: branch
        data_type: text
      - name: status
        data_type: text
        data_tests:
          - accepted_values:
              arguments: {values: "{{ var('statuses') }}"}
          - accepted_values:
              name: few_are_lost
              arguments: {values: [open, returned]}
              config: {error_if: "> 5", warn_if: "> 1"}
      - name: fee
        data_type: numeric(8, 1)
        data_tests:
          - at_most:
              arguments: {most: 10}
              config: {where: "status != 'lost'"}
      - name: label
        data_type: string

  - name: member_totals
    columns:
      - name: member_id
        data_tests: [unique, not_null]
      - name: fees
        data_tests:
          - not_null:
              config: {severity: warn}

  - name: plans
    latest_version: 2
    versions: [{v: 1}, {v: 2}]

unit_tests:
  - name: loans_are_counted_by_status
    model: member_totals
    overrides:
      vars: {statuses: [open, lost]}
    given:
      - input: ref('stg_members')
        rows: [{id: 1, plan: basic}, {id: 2, plan: family}]
      - input: ref('loans')
        format: csv
        fixture: some_loans
      - input: ref('paid_loans')
        format: sql
        rows: select 1 as member_id, 2.5 as fee
    expect:
      rows:
        - {member_id: 2, open_loans: 0, fees: null}
        - {member_id: 1, open_loans: 2, fees: 2.5}
