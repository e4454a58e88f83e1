project: shop
model_defaults:
  dialect: postgres
  start: 2024-01-01
  owner: sales
variables:
  most: 1000
