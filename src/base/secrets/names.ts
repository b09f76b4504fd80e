// Tells the names of secrets by their whole parts, so that TOKEN counts and TOKENIZERS does not.

const SECRET_PART = /(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|PRIVATE|SECRET)KEY)\d*$/;

const SECRET_PARTS =
  /_((API|ACCESS|PRIVATE)_KEYS?|(DATABASE|DB|POSTGRES(QL)?|MYSQL|MONGO(DB)?|REDIS|AMQP|WEBHOOK)_UR[LI]|CONNECTION_STRING)_/;

const SECRET_ENDING = /(._(KEY|PWD|PAT)|_(PASS|SSHPASS|AUTH|AUTHORIZATION|COOKIE|DSN|JWT))_$/;

/** Public keys, keys that only index data, and settings about a secret. */
const HARMLESS_ENDING =
  /_((GPG|PUBLIC|PUB|PUBLISHABLE|CACHE|SORT|PARTITION|IDEMPOTENCY)_KEYS?|(OLD|CURRENT)_PWD|FILE|PATH|DIR|STDIN|LIMIT|COUNT|LENGTH|TTL)_$/;

/** For variables, and as well for flags, headers and labels: `API_KEY`, `api-key` and `apiKey` are one name. */
export function isSecretName(name: string): boolean {
  const parts = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toUpperCase()
    .split(/[^A-Z\d]+/)
    .filter(Boolean);
  const joined = `_${parts.join('_')}_`;
  if (HARMLESS_ENDING.test(joined)) return false;
  return parts.some((part) => SECRET_PART.test(part)) || SECRET_PARTS.test(joined) || SECRET_ENDING.test(joined);
}

/** A setting about a secret, such as TOKEN_SCOPE. Its value is hidden too, but is not known to be one. */
export const isAboutSecret = (name: string): boolean =>
  /[-_](scopes?|policy|mode|type|method|helper|source)$/i.test(name);

/** In a secret's place, as in `--auth disabled`, one of these only switches something on or off. */
export const isSwitch = (value: string): boolean =>
  /^(true|false|yes|no|on|off|none|null|(en|dis)abled?|required|optional|allow|deny|forward|inherit|[01])$/i.test(
    value,
  );
