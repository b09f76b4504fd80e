// `discover` on a host with many running containers.
import { join } from 'node:path';
import { $, tempdir } from 'zx';
import { facts } from '../host/common.mjs';
import { root } from '../lib/project.mjs';
import { median, time } from './timing.mjs';

/** @param {number} count */
export function discoverSeconds(count) {
  const start = ['run', '-d', '--network=none', '--label=bench', facts.busyboxImage, 'sleep', '900'];
  $.sync`seq ${count} | xargs -P4 -I{} docker ${start}`;
  try {
    /** @type {[string, ...string[]]} */
    const words = [
      'sh',
      '-c',
      `"$@" | grep -q "and ${count - 4} more"`,
      'sh',
      process.execPath,
      join(root, 'dist/cli.js'),
      'discover',
    ];
    return { value: median([1, 2, 3].map(() => time({ words }, tempdir()))) / 1000, detail: 'in seconds' };
  } finally {
    $.sync`docker ps -q --filter=label=bench | xargs docker rm -f`;
  }
}
