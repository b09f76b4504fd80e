const POWERS: Record<string, number> = { n: -3, u: -2, m: -1, '': 0, k: 1, K: 1, M: 2, G: 3, T: 4, P: 5, E: 6 };

/** The number that "128Mi", "500m" or "1e3" stands for. Null for anything else. */
export function parseQuantity(text: unknown): number | null {
  const [, amount, prefix = '', binary] = /^(\d*\.?\d+(?:[eE][+-]?\d+)?)([numkKMGTPE]?)(i?)$/.exec(String(text)) ?? [];
  if (amount === undefined) return null;
  const power = POWERS[prefix] ?? 0;
  return power < 0 ? Number(amount) / 1000 ** -power : Number(amount) * (binary ? 1024 : 1000) ** power;
}
