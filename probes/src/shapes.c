// Tells a secret by its shape, so that no value has to leave the sandbox.
#include "probe.h"
#include <ctype.h>
#include <strings.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define BLANKS " \t\r\n\"'"

static const struct {
  const char *start;
  size_t least;
} tokens[] = {
    {"ghp_", 30},     {"gho_", 30},     {"ghu_", 30},      {"ghs_", 30},     {"ghr_", 30},     {"github_pat_", 20},
    {"glpat-", 20},   {"sk-", 30},      {"dckr_pat_", 20}, {"pypi-Ag", 20},  {"sk_live_", 16}, {"rk_live_", 16},
    {"sk_test_", 16}, {"xoxb-", 10},    {"xoxp-", 10},     {"xoxa-", 10},    {"xapp-", 20},    {"AKIA", 16},
    {"ASIA", 16},     {"AIza", 35},     {"npm_", 34},      {"hf_", 30},      {"hvs.", 24},     {"ya29.", 30},
    {"SG.", 20},      {"dop_v1_", 40},  {"Bearer ", 16},   {"Basic ", 16},
    {"basic ", 16},   {"AGE-SECRET-KEY-", 40},
};

static const char *const settings[] = {"password", "passwd", "pwd", "secret", "token", "apikey", "api_key", "api-key",
                                       "accountkey", "access_key", "\"auth", "sig"};

// Words have no digit and no capital after their start.
static bool looks_random(const char *text, size_t size) {
  for (size_t at = 0; at < size; at++)
    if (isdigit((unsigned char)text[at]) || (at && isupper((unsigned char)text[at]))) return true;
  return false;
}

static bool is_token(const char *at) {
  for (size_t i = 0; i < COUNT(tokens); i++) {
    size_t size = strlen(tokens[i].start);
    if (strncmp(at, tokens[i].start, size)) continue;
    size_t rest = strspn(at + size, ALPHANUMERIC "_-");
    if (rest >= tokens[i].least && (looks_random(at + size, rest) || rest == strspn(at + size, ALPHANUMERIC))) return true;
  }
  return !strncmp(at, "eyJ", 3) && !strncmp(at + strspn(at, ALPHANUMERIC "_-"), ".eyJ", 4);
}

// password=VALUE in a connection string, a query, a list of options or JSON.
static bool is_setting(const char *at) {
  for (size_t i = 0; i < COUNT(settings); i++) {
    if (strncasecmp(at, settings[i], strlen(settings[i]))) continue;
    const char *value = at + strlen(settings[i]);
    bool quoted = *value == '"';
    if (value[quoted] != (quoted ? ':' : '=')) continue;
    value += quoted + 1;
    value += strspn(value, quoted ? " \"" : "\"'");
    size_t size = strcspn(value, BLANKS ";&,");
    if (size >= 6 && !strchr("/${", *value) && (size >= 12 || looks_random(value, size))) return true;
  }
  return false;
}

// The host after a URL's login, or NULL. A login is a password, or a user name that is long enough to be a token.
static const char *after_login(const char *start) {
  size_t user = strcspn(start, BLANKS ":@/?#");
  if (start[user] == '@') return user >= 20 ? start + user + 1 : NULL;
  if (start[user] != ':' || *start == '[') return NULL;
  const char *password = start + user + 1, *end = password + strcspn(password, BLANKS "@");
  size_t digits = strspn(password, "0123456789");
  bool is_port = digits && strchr("/?#,", password[digits]);
  return *end == '@' && end > password && !is_port && !strchr("${", *password) && strncmp(end, "@sha256:", 8) ? end + 1 : NULL;
}

// "token", "key", "setting", "login" or "local-login"; NULL for anything else.
const char *shape_of(const char *value) {
  const char *local = NULL, *host;
  if (strstr(value, "PRIVATE KEY-----")) return "key";
  for (const char *at = value; *at; at++) {
    if ((at == value || !strchr(ALPHANUMERIC "_-", at[-1])) && is_token(at)) return "token";
    if (is_setting(at)) return "setting";
    if (strncmp(at, "://", 3) || !(host = after_login(at + 3))) continue;
    if (strncmp(host, "127.", 4) && strncmp(host, "localhost:", 10) && strncmp(host, "[::1]", 5)) return "login";
    local = "local-login";
  }
  return local;
}

// shape PATH: whether a file holds a secret. The runner aims it only at mounts that belong to the sandbox.
int do_shape(const Step *step) {
  static char text[65536];
  struct stat status;
  if (lstat(step->arg[0], &status) < 0 || !S_ISREG(status.st_mode)) return ENOENT;
  if (slurp(step->arg[0], text, sizeof text) < 0) return errno;
  if (shape_of(text)) put("shape", shape_of(text));
  return 0;
}
