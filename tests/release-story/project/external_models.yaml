- name: raw.customers
  columns: {id: int, email: text, country: text, updated_at: timestamp}
- name: raw.orders
  columns: {id: int, customer_id: int, day: date, total: int}
