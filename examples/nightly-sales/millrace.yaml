# A flour mill's orders arrive as one file a day. Each night the new files are loaded, and revenue is published.

datasets:
  customers: { file: customers.csv }

inbox:
  orders: orders

projects:
  revenue:
    description: Revenue by customer segment and region, without cancelled orders.
    base: orders
    steps:
      - { type: filter, keep: "status <> 'cancelled'" }
      - { type: compute, column: amount, expression: "quantity * [unit price]" }
      - { type: lookup, dataset: customers, on: { customer_id: id } }
      - { type: group, by: [segment, region], aggregates: { revenue: sum(amount), orders: count() } }
      - { type: sort, by: [{ column: revenue, descending: true }] }
      - { type: lens, name: by-segment }

events:
  orders-arrived: { connection: inbox, path: "orders/*.csv" }

jobs:
  nightly-sales:
    description: Loads new order files and publishes revenue by segment.
    triggers:
      - { daily: { at: "02:00" } }
      - { event: orders-arrived }
    steps:
      load:
        type: import
        dataset: orders
        from: { connection: inbox, path: "orders/{date}.csv" }
        mode: add-new-and-replace-modified
      publish:
        type: publish
        after: [load]
        project: revenue
        lenses:
          - lens: by-segment
            dataset: revenue-by-segment
            export: { connection: exports, path: revenue.csv }
