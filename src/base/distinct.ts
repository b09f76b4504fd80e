/** Hands out names, and numbers those that it has seen: `web`, `web (2)`. */
export function distinctNames(): (name: string) => string {
  const uses = new Map<string, number>();
  return (name) => {
    let count = uses.get(name) ?? 0;
    let free = name;
    while (uses.has(free)) free = `${name} (${++count})`;
    uses.set(name, count).set(free, 1);
    return free;
  };
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
