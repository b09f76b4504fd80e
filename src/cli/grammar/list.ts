/** Parses an option that takes names separated by commas, and may be repeated. */
export const list = (value: string, earlier: string[] | true = []): string[] => [
  ...(earlier === true ? [] : earlier),
  ...value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
];
