apiVersion: v3.1.0
kind: DataContract
id: shop-revenue
version: 1.0.0
status: active
schema:
  - name: revenue
    properties:
      - {name: day, logicalType: date, primaryKey: true}
      - {name: revenue, logicalType: number, required: true}
