// A vitest reporter that names the slowest files, so that CI's time can be kept in bounds.
import { relative } from 'node:path';

const SHOWN = 12;

export default class Slowest {
  /** @param {readonly import('vitest/node').TestModule[]} modules */
  onTestRunEnd(modules) {
    if (modules.length <= SHOWN) return;
    const timed = modules.map((one) => ({
      file: relative('.', one.moduleId),
      seconds: one.diagnostic().duration / 1000,
    }));
    const slowest = timed.sort((a, b) => b.seconds - a.seconds).slice(0, SHOWN);
    console.log(
      [
        'The slowest files:',
        ...slowest.map(({ file, seconds }) => `${seconds.toFixed(0).padStart(6)} s  ${file}`),
      ].join('\n'),
    );
  }
}
