// The shapes of secrets for the source probes, as patterns that JavaScript and Python read alike.
// probes/src/shapes.c has the same rules, and test/source/shapes.test.ts gives all the probes the same values.

/** By the least number of characters that follow, the starts of well-known tokens. */
export const TOKEN_STARTS: Record<number, string[]> = {
  10: ['xoxb-', 'xoxp-', 'xoxa-'],
  16: ['sk_live_', 'rk_live_', 'sk_test_', 'AKIA', 'ASIA', 'Bearer ', 'Basic ', 'basic '],
  20: ['github_pat_', 'glpat-', 'dckr_pat_', 'pypi-Ag', 'xapp-', 'SG.'],
  24: ['hvs.'],
  30: ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'sk-', 'hf_', 'ya29.'],
  34: ['npm_'],
  35: ['AIza'],
  40: ['dop_v1_', 'AGE-SECRET-KEY-'],
};

export const SECRET_SETTINGS =
  'password passwd pwd secret token apikey api_key api-key accountkey access_key "auth sig'.split(' ');

const WORD = '[A-Za-z0-9_-]';
const BLANKS = ` \\t\\r\\n"'`;
const VALUE = `[^${BLANKS};&,]`;
const USER = `[^${BLANKS}:@/?#]`;

/** Ordinary words have no digit, and no capital after their start. */
const random = (letter: string): string => `${letter}*[0-9]|${letter}+[A-Z]`;

const inAnyCase = (name: string): string => name.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

const starts = Object.entries(TOKEN_STARTS).map(
  ([least, all]) => `(${all.join('|').replaceAll('.', '\\.')})(?=${WORD}{${least}})`,
);

const LOGIN = `://(${USER}{20,}@|(?!\\[)${USER}*:(?![$\{]|[0-9]+[/?#,])[^${BLANKS}@]+@(?!sha256:))`;

/** The first that matches counts. */
export const SHAPES = Object.entries({
  key: 'PRIVATE KEY-----',
  token: `(?<!${WORD})((${starts.join('|')})(${random(WORD)}|[A-Za-z]+(?!${WORD}))|eyJ${WORD}*\\.eyJ)`,
  setting: `(${SECRET_SETTINGS.map(inAnyCase).join('|')})(=["']*|":[ "]*)(?![/$\{])(?=${VALUE}{6})(${VALUE}{12}|${random(VALUE)})`,
  login: `${LOGIN}(?!127\\.|localhost:|\\[::1\\])`,
  'local-login': LOGIN,
});
