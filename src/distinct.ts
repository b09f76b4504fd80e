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
