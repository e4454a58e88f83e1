project: shop

model_defaults:
  dialect: postgres
  start: 2024-01-01
