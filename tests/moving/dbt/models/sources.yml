sources:
  - name: raw
    tables:
      - name: customers
      - name: orders
        config: {event_time: day}
