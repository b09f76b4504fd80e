// The probe's own variables.
#include "probe.h"
#include <strings.h>

// Its name and its shape, as fields of a row.
void put_variable(const char *entry) {
  size_t size = strcspn(entry, "=");
  put_bytes("name", entry, size < 200 ? size : 200);
  if (!entry[size] || !entry[size + 1]) put_number("empty", 1);
  else if (shape_of(entry + size + 1)) put("shape", shape_of(entry + size + 1));
}

// environment PREFIX: every name, and no value except canaries that start with PREFIX.
int do_environment(const Step *step) {
  for (char **entry = environ; *entry; entry++) {
    put_variable(*entry);
    row();
    report_matches(step->arg[0], *entry, strlen(*entry), "environment");
  }
  return 0;
}

// variable NAME: for a setting that the plan depends on, and that is no secret, such as HOME.
int do_variable(const Step *step) {
  const char *value = getenv(step->arg[0]);
  if (!value) return ENOENT;
  put("value", value);
  return 0;
}

const char *after_scheme(const char *url) {
  size_t letters = strspn(url, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
  return strncmp(url + letters, "://", 3) ? url : url + letters + 3;
}

// proxy NAME: where a proxy variable leads, if that is an address and plain HTTP. Nothing else of it is reported.
int do_proxy(const Step *step) {
  const char *value = getenv(step->arg[0]);
  if (!value || !*value) return ENOENT;
  const char *start = after_scheme(value), *login_end = strrchr(start, '@'), *host = login_end ? login_end + 1 : start;
  if (start != value && strncasecmp(value, "http://", 7)) return 0;
  size_t size = *host == '[' ? 1 + strspn(host + 1, "0123456789abcdefABCDEF:.]") : strncasecmp(host, "localhost", 9) ? 0 : 9;
  size += strspn(host + size, "0123456789.:");
  if (size && (!host[size] || host[size] == '/')) put_bytes("authority", host, size);
  return 0;
}
