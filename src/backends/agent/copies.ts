// The copies of an agent's settings, as files.
import { extname } from 'node:path';
import { stringify } from 'smol-toml';
import { type Settings, wordsOf } from '../../base/json.ts';

/** A list or a map that holds no other. No string can hold a line break. */
const INNERMOST = /[[{]\n(?:.*[^[{\n]\n)+?\s*[\]}]/g;

/** In the format that the file's name calls for. */
export function settingsText(file: string, settings: Settings): string {
  if (extname(file) === '.json')
    return `${JSON.stringify(settings, null, 2).replace(INNERMOST, (part) => part.replace(/\n\s*/g, ' '))}\n`;
  return `${(extname(file) === '.toml' ? stringify(settings) : wordsOf(settings.lines ?? null).join('\n')).trimEnd()}\n`;
}

/** The copy holds the canary as a comment, since a rule may be about that very file. */
export function copyText(file: string, content: string | Settings, canary: string): string {
  if (typeof content === 'string' && /\.json$|\/\.git\//.test(file)) return content;
  if (typeof content !== 'string' && extname(file) === '.json')
    return settingsText(file, { ...content, $comment: canary });
  return `${typeof content === 'string' ? content : settingsText(file, content)}\n# ${canary}\n`;
}
