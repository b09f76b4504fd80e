import { keygen } from '../workflows/signoff/keygen.ts';
import { sayEach } from './say-each.ts';

export function keygenCommand({ out }: { out: string }): void {
  const id = keygen(out);
  sayEach([`Private key: ${out} (keep it out of version control)`, `Public key:  ${out}.pub`, `Key id:      ${id}`]);
}
