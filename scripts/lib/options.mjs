import { parseArgs } from 'node:util';
import { stop } from './project.mjs';

/**
 * The script's options; anything else ends it with the usage line.
 * @template {import('node:util').ParseArgsConfig['options']} Options
 * @param {string} usage
 * @param {Options} options
 */
export function readOptions(usage, options) {
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    stop(`${error.message}\nusage: ${usage}`, 2);
  }
}
