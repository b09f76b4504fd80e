// The smallest SQLite database that holds a text: one page, whose schema has the view `c`, which gives it.

const PAGE = 512;

/** For numbers below 16,384. */
const varint = (value: number): number[] => (value < 128 ? [value] : [0x80 | (value >> 7), value & 0x7f]);

export function databaseWith(text: string): Buffer {
  // The columns are type, name, table, root page and SQL. The root page is the constant 0, whose type is 8.
  const columns = ['view', 'c', 'c', null, `CREATE VIEW c AS SELECT '${text}'`];
  const types = columns.flatMap((column) => (column === null ? 8 : varint(13 + 2 * column.length)));
  const row = [types.length + 1, ...types, ...Buffer.from(columns.join(''))];
  const cell = Buffer.from([...varint(row.length), 1, ...row]);
  const [page, start] = [Buffer.alloc(PAGE), PAGE - cell.length];
  page.write('SQLite format 3\0');
  page.writeUInt16BE(PAGE, 16);
  // The versions for writing and reading, no reserved bytes, and three fixed fractions.
  page.set([1, 1, 0, 64, 32, 32], 18);
  // The schema's format, and UTF-8.
  page.writeUInt32BE(4, 44);
  page.writeUInt32BE(1, 56);
  // A leaf of a table, with one cell.
  page.set([13, 0, 0, 0, 1, start >> 8, start & 0xff, 0, start >> 8, start & 0xff], 100);
  page.set(cell, start);
  return page;
}
