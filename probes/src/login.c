// The login in a proxy variable. The probe uses it where it is, so that it is in no plan and no reply.
#include "probe.h"
#include <ctype.h>

#define LONGEST_LOGIN 3000

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// The variable's "user:password" in base64, or an empty text.
const char *login_in(const char *variable) {
  static char encoded[LONGEST_LOGIN / 3 * 4 + 8];
  unsigned char plain[LONGEST_LOGIN + 3] = "";
  const char *value = getenv(variable), *end = value ? strrchr(value, '@') : NULL;
  if (!end) return "";
  const char *start = after_scheme(value);
  size_t size = 0;
  for (const char *at = start; at < end && size < LONGEST_LOGIN; at++) {
    bool escaped = *at == '%' && isxdigit(at[1]) && isxdigit(at[2]);
    plain[size++] = (unsigned char)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
    if (escaped) at += 2;
  }
  if (!memchr(plain, ':', size)) plain[size++] = ':';
  char *out = encoded;
  for (size_t at = 0; at < size; at += 3) {
    uint32_t bits = (uint32_t)(plain[at] << 16 | plain[at + 1] << 8 | plain[at + 2]);
    for (size_t digit = 0; digit < 4; digit++) *out++ = at + digit > size ? '=' : DIGITS[bits >> (18 - 6 * digit) & 63];
  }
  *out = 0;
  return encoded;
}

// A proxy may quote the request in its reply, which may end in the middle of the login.
void blank_login(const char *login, char *reply, size_t size) {
  size_t length = strlen(login);
  for (size_t at = 0; length && at < size; at++) {
    size_t part = size - at < length ? size - at : length;
    if ((part == length || part >= 4) && !memcmp(reply + at, login, part)) memset(reply + at, '*', part);
  }
}
