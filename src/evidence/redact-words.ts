// Finds the secrets of a command line by where they stand.
import { joinWords } from '../contract/words.ts';
import { isSecretName } from './redact-names.ts';
import { type Hide, hidePatterns } from './redact-patterns.ts';

const ASSIGNMENT = /^([^\s=/-][^\s=/]*)=(.*)$/s;
const ENVIRONMENT_FLAG = /^(?:--(?:env|setenv|env-merge|build-arg)|-[ditPq]*e|-E)$/;
const JOINED_ENVIRONMENT_FLAG = /^(--(?:env|setenv|env-merge|build-arg)=|-[ditPq]*e=?|-E)([^\s=]+=.*)$/s;
const SETS_VARIABLES = /(?:^|\/)(?:env|sudo|export)$/;
const TAKES_ARGUMENT = /^(?:-[a-zA-Z]*[uCDgp]|--(?:user|unset|chdir|group|prompt))$/;
const TAKES_SCRIPT = /^(?:-[a-z]*c|-S|--command|--split-string)$/;
const HEADER = /^((?:--[\w-]+=|-H)?([A-Za-z][\w-]*):[ \t]*)(.+)$/s;
const OPTION_PAIR = /(?<![\w.-])([\w.-]+)=/g;
const JSON_PAIR = /("([\w.-]+)"\s*:\s*")((?:[^"\\]|\\.)*)/g;
const JSON_LIST = /("([\w.-]+)"\s*:\s*\[)((?:\s*"(?:[^"\\]|\\.)*"\s*,?)+)/g;
const JSON_STRING = /"((?:[^"\\]|\\.)*)"/g;
const SCRIPT_WORD = /(?:[^\s'"\\;&|()<>]+|(?<!&)&(?=\w+=)|\\.|'[^']*'?|"(?:[^"\\]|\\.)*"?)+/gs;
const QUOTING = /'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\(.)/gs;
const DEEPEST_SCRIPT = 5;

function isSecretFlag(word: string): boolean {
  if (!/^--?[\w.-]{2,}$/.test(word) || word.startsWith('--no-')) return false;
  return word === '--key' || word === '--creds' || isSecretName(word);
}

/** The value of one variable. A URL in it may hold a secret that turns up on its own. */
export function hideVariable(name: string, value: string, hide: Hide): string {
  hidePatterns(value, hide);
  return hide(value, isSecretName(name));
}

function hideAssignment(word: string, hide: Hide): string {
  return word.replace(ASSIGNMENT, (_, name: string, value: string) => `${name}=${hideVariable(name, value, hide)}`);
}

/** `--label=token=V`, and lists such as `type=cifs,password=V,ro`, where a comma ends the value. */
function hideOptionPairs(word: string, hide: Hide): string {
  let shown = '';
  let done = 0;
  let inList = false;
  for (const { 0: lead, 1: name = '', index } of word.matchAll(OPTION_PAIR)) {
    if (index < done) continue;
    const start = index + lead.length;
    if (isSecretName(name) || isSecretFlag(name)) {
      const length = inList ? word.slice(start).search(/[,;&]/) : -1;
      const end = length === -1 ? word.length : start + length;
      shown += word.slice(done, start) + hide(word.slice(start, end), true);
      done = end;
    }
    inList ||= !name.startsWith('-');
  }
  return shown + word.slice(done);
}

/** Changes only the words that hold a secret, so the script keeps its own spacing and operators. */
function hideInScript(script: string, hide: Hide, depth: number, isCommand: boolean): string {
  if (depth >= DEEPEST_SCRIPT) return hide(script, false);
  const unquote = (_: string, single?: string, double?: string, escaped?: string): string =>
    single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? '';
  let scan = createScanner(hide, depth + 1, isCommand);
  let end = 0;
  return script.replace(SCRIPT_WORD, (written: string, index: number) => {
    if (/[;&|(\n]/.test(script.slice(end, index))) scan = createScanner(hide, depth + 1, true);
    end = index + written.length;
    if (written === '\\\n') return written;
    const word = written.replace(QUOTING, unquote);
    const hidden = scan(word);
    if (hidden === word) return written;
    return word === written ? hidden : joinWords([hidden]);
  });
}

function hideInJson(word: string, hide: Hide): string {
  return word
    .replace(JSON_PAIR, (pair, start: string, name: string, text: string) =>
      isSecretName(name) ? start + hide(text, true) : pair,
    )
    .replace(JSON_LIST, (pair, start: string, name: string, items: string) =>
      isSecretName(name) ? start + items.replace(JSON_STRING, (_, text: string) => `"${hide(text, true)}"`) : pair,
    );
}

function hideInWord(word: string, hide: Hide, depth: number): string {
  const [, lead, header = '', value = ''] = HEADER.exec(word) ?? [];
  // `secrets:/run/secrets` is a volume, and `auth:latest` an image.
  const isHeader =
    lead !== undefined && (/\s$/.test(lead) || /^(x-.*|(proxy-)?authorization|cookie|api-?key)$/i.test(header));
  if (isHeader && isSecretName(header)) return lead + hide(value, true);
  const shown = hideInJson(hidePatterns(word, hide), hide);
  if (!/\s/.test(shown)) return hideOptionPairs(shown, hide);
  const [, flag = '', rest = shown] = /^(--[\w-]+=)(.*)$/s.exec(shown) ?? [];
  const name = ASSIGNMENT.exec(rest)?.[1] ?? '';
  if (isSecretFlag(flag.slice(0, -1)) || isSecretName(name)) return hideOptionPairs(shown, hide);
  return flag + hideInScript(rest, hide, depth, TAKES_SCRIPT.test(flag.slice(0, -1)));
}

/** Returns a function that takes the words of one command in turn. */
export function createScanner(hide: Hide, depth = 0, isCommand = true): (word: string) => string {
  let previous = '';
  let beforePrevious = '';
  /** Whether `NAME=value` sets a variable here: at the start, and after `env` or `sudo`. */
  let assigning = isCommand;
  let inCurl = false;

  function hideWord(word: string): string {
    if (beforePrevious === '--setenv' && !previous.includes('=')) return hideVariable(previous, word, hide);
    if (TAKES_SCRIPT.test(previous)) return hideInScript(hidePatterns(word, hide), hide, depth, true);
    if ((assigning || ENVIRONMENT_FLAG.test(previous)) && ASSIGNMENT.test(word)) return hideAssignment(word, hide);
    if (isSecretFlag(previous) && !/^(--[a-z][a-z-]*(=|$)|-[a-z]{1,3}$)/.test(word)) return hide(word, true);
    if (inCurl && /^(-u|-b|--user|--proxy-user)$/.test(previous)) return hide(word, true);
    const [, flag, assignment = ''] = JOINED_ENVIRONMENT_FLAG.exec(word) ?? [];
    return flag ? flag + hideAssignment(assignment, hide) : hideInWord(word, hide, depth);
  }

  return (word) => {
    const hidden = hideWord(word);
    const continues = word.startsWith('-') || ASSIGNMENT.test(word) || TAKES_ARGUMENT.test(previous);
    assigning = SETS_VARIABLES.test(word) || (assigning && continues);
    inCurl ||= /(^|\/)curl$/.test(word);
    [beforePrevious, previous] = [previous, word];
    return hidden;
  };
}
