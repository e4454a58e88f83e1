test_revenue:
  model: shop.revenue
  inputs:
    shop.orders: [{day: 2024-01-01, total: 5}, {day: 2024-01-01, total: 7}]
  outputs:
    partial: true
    query: [{day: 2024-01-01, revenue: 12}]
