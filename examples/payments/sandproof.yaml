# Real payment code against the harness's provider: sandproof run -c sandproof.yaml --only effects -- env
version: 1
name: payments
supervisor:
  effect: { module: ./charge.mjs, function: charge }
provider:
  environment: ["PAYMENTS_URL={provider}/v1", "PAYMENTS_KEY=test-{operation}"]
  mutation: POST /v1/charges
  lookup: GET /v1/charges/search?query=metadata['order']:'{key}'
  header: Idempotency-Key
  replies:
    committed: { status: 200, body: { id: "ch_{id}", object: charge, paid: true } }
    found: { body: { object: search_result, data: [{ id: "ch_{id}", paid: true }] } }
    notFound: { status: 200, body: { object: search_result, data: [] } }
