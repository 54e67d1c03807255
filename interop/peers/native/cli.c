#define _GNU_SOURCE
#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **options;

const char *cli_init(int argc, char **argv) {
  if (argc < 2) die("usage: %s ROLE [NAME=VALUE]...", argv[0]);
  options = argv + 2;
  return argv[1];
}

const char *option(const char *name, const char *fallback) {
  size_t length = strlen(name);
  for (char **o = options; *o; o++) {
    if (strncmp(*o, name, length) == 0 && (*o)[length] == '=') return *o + length + 1;
  }
  return fallback;
}

long number(const char *name, long fallback) {
  const char *text = option(name, NULL);
  return text ? atol(text) : fallback;
}

bool tuned(const char *word) { return strstr(option("tuning", ""), word) != NULL; }

const char *next_command(char **rest) {
  static char *line;
  static size_t capacity;
  if (getline(&line, &capacity, stdin) < 0) return NULL;
  line[strcspn(line, "\n")] = '\0';
  *rest = line;
  const char *verb = strsep(rest, " ");
  if (!*rest) *rest = "";
  return verb;
}

static void print_line(FILE *out, const char *format, va_list args) {
  flockfile(out);
  vfprintf(out, format, args);
  fputc('\n', out);
  fflush(out);
  funlockfile(out);
}

void report(const char *format, ...) {
  va_list args;
  va_start(args, format);
  print_line(stdout, format, args);
  va_end(args);
}

void die(const char *format, ...) {
  va_list args;
  va_start(args, format);
  print_line(stderr, format, args);
  va_end(args);
  _exit(1);
}
