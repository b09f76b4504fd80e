// A client for a Stripe-shaped API. Under test, only PAYMENTS_URL and PAYMENTS_KEY differ from production.
const { PAYMENTS_URL, PAYMENTS_KEY } = process.env;

async function call(path, { headers, ...request } = {}) {
  const response = await fetch(`${PAYMENTS_URL}${path}`, {
    ...request,
    headers: { Authorization: `Bearer ${PAYMENTS_KEY}`, ...headers },
    signal: AbortSignal.timeout(1000),
  }).catch(() => null);
  return response?.ok ? response.json() : null;
}

export async function charge({ operation }) {
  const body = new URLSearchParams({ amount: '500', currency: 'eur', 'metadata[order]': operation });
  const search = new URLSearchParams({ query: `metadata['order']:'${operation}'`, limit: '1' });
  for (let attempt = 0; attempt < 3; attempt++) {
    const made = await call('/charges', { method: 'POST', body, headers: { 'Idempotency-Key': operation } });
    if (made?.paid) return 'committed';
    const found = await call(`/charges/search?${search}`);
    if (found?.data.some(({ paid }) => paid)) return 'committed';
  }
  return 'unknown';
}
