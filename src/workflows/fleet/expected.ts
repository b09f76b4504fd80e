// The file of `merge --expect`: the nodes that must have reported, one on each line.
import { decodeText, readBytes, unreadable } from '../../base/read-file.ts';

export function readExpected(path: string): string[] {
  const refuse = unreadable(path, 'list of nodes');
  const lines = decodeText(readBytes(path, refuse, 4))
    .split(/\r\n|[\r\n]/)
    .map((line) => line.replace(/(^|\s)#.*/, '').trim());
  const crowded = lines.findIndex((line) => /[\s,;]/.test(line));
  if (crowded >= 0) throw refuse(`line ${crowded + 1} has more than one word; put one name on each line`);
  // `kubectl get nodes -o name` writes node/NAME.
  const names = lines.filter(Boolean).map((name) => name.replace(/^node\//, ''));
  if (names.length === 0) throw refuse('it names no node');
  return names;
}
