seeds:
  - name: closures
    config:
      delimiter: ";"
    columns:
      - name: branch
        data_tests:
          - relationships:
              arguments: {to: "ref('branches')", field: code}
