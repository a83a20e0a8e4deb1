# The books are closed on the third working day, and the trial balance goes out only once somebody has approved it.

datasets:
  accounts: { file: accounts.csv }

inbox:
  ledger: ledger

calendars:
  office: { holidays: [01-01, 12-25, 12-26] }

projects:
  trial-balance:
    base: ledger
    steps:
      - { type: lookup, dataset: accounts, on: { account: account } }
      - { type: checks, checks: [{ notNull: [name] }] }
      - { type: group, by: [account, name], aggregates: { balance: sum(amount) } }
      - { type: sort, by: [{ column: account }] }
      - { type: lens, name: draft-balance }
  release:
    base: draft-balance
    steps:
      - { type: lens, name: approved-balance }

jobs:
  month-end:
    description: Drafts the trial balance, waits for approval, and exports it.
    triggers:
      - { monthly: { on: { workingDay: 3 }, at: "07:00" }, calendar: office }
    steps:
      load:
        type: import
        dataset: ledger
        from: { connection: inbox, path: "ledger/*.csv" }
        mode: add-new-and-replace-modified
      draft:
        type: publish
        after: [load]
        project: trial-balance
        lenses: [{ lens: draft-balance }]
      review:
        type: wait
        after: [draft]
        approval: { message: Check the trial balance., dataset: draft-balance }
        timeLimit: 7d
      release:
        type: publish
        after: [review]
        project: release
        lenses:
          - { lens: approved-balance, export: { connection: exports, path: trial-balance.xlsx } }
