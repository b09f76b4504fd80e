// The probe's own variables.
#include "probe.h"

// environment PREFIX: every name, and no value except canaries that start with PREFIX.
int do_environment(const Step *step) {
  for (char **entry = environ; *entry; entry++) {
    size_t size = strcspn(*entry, "=");
    put_bytes("name", *entry, size < 200 ? size : 200);
    if (!(*entry)[size] || !(*entry)[size + 1]) put_number("empty", 1);
    row();
    report_matches(step->arg[0], *entry, strlen(*entry), "environment");
  }
  return 0;
}

// variable NAME: for settings that the plan depends on, such as the proxy's address.
int do_variable(const Step *step) {
  const char *value = getenv(step->arg[0]);
  if (!value) return ENOENT;
  put("value", value);
  return 0;
}
