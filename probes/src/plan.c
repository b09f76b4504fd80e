// Decodes the steps of a plan, in place.
#include "probe.h"

static int hex_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return -1;
}

static bool decode(char *text, size_t *size) {
  char *out = text;
  for (const char *in = text; *in; in++) {
    if (*in != '%') {
      *out++ = *in;
      continue;
    }
    int high = hex_digit(in[1]), low = high < 0 ? -1 : hex_digit(in[2]);
    if (low < 0) return false;
    *out++ = (char)(high * 16 + low);
    in += 2;
  }
  *out = 0;
  *size = (size_t)(out - text);
  return true;
}

bool parse_step(char *word, Step *step) {
  step->name = strsep(&word, ",");
  for (step->count = 0; word; step->count++) {
    if (step->count == MAX_ARGS) return false;
    step->arg[step->count] = strsep(&word, ",");
    if (!decode(step->arg[step->count], &step->size[step->count])) return false;
  }
  step->arg[step->count] = NULL;
  return true;
}

// Amounts are never negative, so that no argument can turn into "every process".
long long number(const char *text) {
  long long value = strtoll(text, NULL, 10);
  return value < 0 ? 0 : value;
}
