# Reports in another system must reload in order. chain.csv says which follows which.

datasets:
  reload-order: { file: chain.csv }

connections:
  reports:
    type: http
    url: http://127.0.0.1:8790
    token: ${env:REPORTS_TOKEN}

jobs:
  reload-reports:
    description: Reloads each report once all that it depends on have reloaded.
    triggers:
      - { weekly: { on: [Mon, Tue, Wed, Thu, Fri], at: "05:00" } }
    steps:
      reload:
        type: chain
        next: { dataset: reload-order }
        task:
          type: call
          connection: reports
          method: POST
          url: reloads
          body: { report: "${task}" }
          poll:
            url: "reloads/${response.body.id}"
            every: 200ms
            backoffTo: 5m
            succeeded: "response.body.state = 'done'"
            failed: "response.body.state = 'failed'"
          timeLimit: 6h
