// The command line and the line protocol of every peer: see ../README.md.
#ifndef CLI_H
#define CLI_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Remembers the NAME=VALUE arguments and returns the role.
const char *cli_init(int argc, char **argv);

const char *option(const char *name, const char *fallback);
long number(const char *name, long fallback);

// Tells whether the comma-separated option "tuning" holds a word.
bool tuned(const char *word);

// Returns the next command's verb, or NULL at the end of the input. The rest of the line is valid until the next call.
const char *next_command(char **rest);

// Prints one event. Any thread may call it.
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));
void die(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

#ifdef __cplusplus
}
#endif
#endif
