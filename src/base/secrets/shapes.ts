// Secrets that show by their shape or their place. No pattern here scans a stretch of text twice without a bound.
import { isSecretName } from './names.ts';

export const REDACTED = '[redacted]';

/** Gives what stands in for a value: a certain `secret`, the value of any other `variable`, or something `unknown`. */
export type Hide = (value: string, kind: 'secret' | 'variable' | 'unknown') => string;

const PLACEHOLDER = /^(\{[a-z][a-zA-Z.]{1,20}\}|([A-Z][a-z]{2,7} )?\{env\.\w{1,64}\})?$/;

export const hideAll: Hide = (value) => (PLACEHOLDER.test(value) ? value : REDACTED);

const TOKEN_SHAPES = [
  /gh[pousr]_[A-Za-z\d]{30,}/,
  /(?:github_pat_|glpat-|sk-ant-|sk-proj-|dckr_pat_|pypi-Ag)[\w-]{20,}/,
  /sk-[A-Za-z\d]{32,}/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{16,}/,
  /xox[abeprs]-[A-Za-z\d-]{10,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{35}/,
  /(?:npm|hf)_[A-Za-z\d]{34,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
  /(?<=\bBearer )[\w.~+/=-]{16,}/,
  /(?<=[Aa]uthorization: Basic )[A-Za-z\d+/=]+/,
];

const TOKEN = new RegExp(`(?<![\\w-])(?:${TOKEN_SHAPES.map(({ source }) => source).join('|')})`, 'g');
/** As JSON, TOML and most languages set a field. */
const QUOTED_FIELD = /((?<![\w.-])([\w.-]{1,64})["']? {0,4}[=:] {0,4}(["']))([^"'\s$][^"'\n]{0,255})(?=\3)/g;
/** The clients that health checks call most often take a password after a single letter. */
const CLIENT_LOGIN =
  /(\b(?:mysql|mariadb)[\w-]{0,10} (?:[^\n;|&]{0,200}? )?-p|\bredis-cli (?:[^\n;|&]{0,200}? )?-a |\bsshpass -p ?)([^\s'"$;]+)/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/g;
// The second form is a password that holds a slash or the like. An image's `name@sha256:` is no userinfo.
const USERINFO = /(?<=:\/\/)(?:[^\s/?#"<>]+|[\w.%-]{0,64}:(?!\d+[/?#])[^\s@"<>]{1,128})(?=@(?!sha256:))/g;
const QUERY = /([?&]([\w.-]{1,64})=)([^\s&#"'<>]+)/g;

function hideUserinfo(userinfo: string, hide: Hide): string {
  const secret = userinfo.slice(userinfo.indexOf(':') + 1) || userinfo;
  const hidden = hide(secret, 'secret');
  return hidden === secret ? userinfo : hidden;
}

/** Well-known tokens, private keys, and the userinfo and secret-like query values of URLs. */
export function hidePatterns(text: string, hide: Hide): string {
  return text
    .replace(PRIVATE_KEY, (key) => hide(key, 'secret'))
    .replace(USERINFO, (userinfo) => hideUserinfo(userinfo, hide))
    .replace(QUERY, (pair, lead: string, name: string, value: string) =>
      isSecretName(name) || /(^|-)(key|sig|signature)$/i.test(name) ? lead + hide(value, 'secret') : pair,
    )
    .replace(QUOTED_FIELD, (field, lead: string, name: string, _, value: string) =>
      isSecretName(name) ? lead + hide(value, 'secret') : field,
    )
    .replace(CLIENT_LOGIN, (_, lead: string, password: string) => lead + hide(password, 'secret'))
    .replace(TOKEN, (token) => hide(token, 'secret'));
}
