apiVersion: v3.1.0
kind: DataContract
id: shop-revenue
name: Revenue
version: 1.0.0
status: active
schema:
  - name: monthly_revenue
    properties:
      - name: month
        logicalType: date
        primaryKey: true
      - name: revenue
        logicalType: number
        required: true
        logicalTypeOptions: {minimum: 0}
    quality:
      - metric: rowCount
        mustBeGreaterOrEqualTo: 3
