// Reads the command line, and decodes the steps of its plan in place.
#include "probe.h"

#define LONGEST_LIFE_MS 3600000

const char *program, *tag, *nonce;
long long deadline;
int (*before_step)(Step *step);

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

static bool parse_step(char *word, Step *step) {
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

char *read_arguments(int count, char **words) {
  bool valid = count >= 4 && !strncmp(words[1], MARK, strlen(MARK)) && strlen(words[1]) == strlen(MARK) + TAG_LENGTH;
  size_t size = 1;
  for (int i = 4; valid && i < count; i++) {
    valid = words[i][0] == '_';
    size += strlen(words[i]);
  }
  char *plan = valid ? calloc(size, 1) : NULL, *end = plan;
  if (!plan) {
    fputs("This is sandproof's probe. Run it through sandproof.\n", stderr);
    return NULL;
  }
  for (int i = 4; i < count; i++) end = stpcpy(end, words[i] + 1);
  program = words[0];
  tag = words[1] + strlen(MARK);
  nonce = words[2];
  long long lifetime = number(words[3]);
  deadline = now_ms() + (lifetime < LONGEST_LIFE_MS ? lifetime : LONGEST_LIFE_MS);
  return plan;
}

static int run_step(char *word, const Entry *primitives, size_t count) {
  static Step step;
  begin(word);
  if (!parse_step(word, &step)) return EBADMSG;
  for (size_t i = 0; i < count; i++) {
    if (strcmp(primitives[i].name, step.name)) continue;
    if (step.count < primitives[i].arguments) return EBADMSG;
    int error = before_step ? before_step(&step) : 0;
    return error ? error : primitives[i].run(&step);
  }
  return EBADMSG;
}

void run_plan(char *plan, const Entry *primitives, size_t count) {
  finish(0);
  while (plan && *plan) finish(run_step(strsep(&plan, "+"), primitives, count));
}
