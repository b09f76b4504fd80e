// The probes that are source code, each as one short text with no dependency.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../lib/project.mjs';
import { bundle } from './bundle.mjs';

const PYTHON = ['routes', 'files', 'network', 'environment', 'state', 'load', 'main'];

/** Without comments and blank lines, and indented by one space a level. */
const shortened = (python) =>
  python
    .replace(/^ *(#.*|""".*""")\n/gm, (line) => (line.includes('"""') ? line.replace(/""".*/, '0') : ''))
    .replace(/\n+/g, '\n')
    .replace(/^ +/gm, (margin) => ' '.repeat(margin.length / 4));

/** @returns {Promise<[name: string, text: string][]>} */
export async function sourceProbes() {
  const options = { format: /** @type {const} */ ('iife'), name: 'probe', minify: true, strict: false };
  const [{ code }] = await bundle('probes/javascript/main.mjs', options);
  const python = PYTHON.map((name) => readFileSync(join(root, 'probes/python', `${name}.py`), 'utf8')).join('');
  const [bringer] = await bundle('probes/javascript/bring.mjs', options);
  return [
    ['probes/javascript-bring.txt', bringer.code],
    ['probes/python-bring.txt', shortened(readFileSync(join(root, 'probes/python/bring.py'), 'utf8'))],
    ['probes/javascript.txt', code],
    ['probes/python.txt', shortened(python)],
  ];
}
