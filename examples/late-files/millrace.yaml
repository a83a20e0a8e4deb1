# The weighbridge sends one file of grain tickets a day. Some come days late, and some come again, corrected.

inbox:
  tickets: on-time

events:
  tickets-arrived: { connection: inbox, path: "tickets/*.csv" }

projects:
  intake:
    base: tickets
    steps:
      - { type: group, by: [day], aggregates: { lorries: count(), kg: sum(kg) } }
      - { type: sort, by: [{ column: day }] }
      - { type: lens, name: intake-by-day }

jobs:
  intake:
    description: Keeps the daily intake right, in whatever order the files come.
    triggers:
      - { event: tickets-arrived }
    steps:
      load:
        type: import
        dataset: tickets
        from: { connection: inbox, path: "tickets/{date}.csv" }
        # A new file adds its rows, whatever its date. A changed file replaces the rows that it gave before.
        mode: add-new-and-replace-modified
      publish:
        type: publish
        after: [load]
        project: intake
        lenses:
          - { lens: intake-by-day, export: { connection: exports, path: intake.csv } }
