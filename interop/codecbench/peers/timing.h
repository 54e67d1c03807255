/* What the two peers share. Each is run as: PEER TYPE PAYLOAD_FILE MILLISECONDS.
   It decodes the payload, checks that it encodes the same bytes again, and prints
   the nanoseconds that encoding and decoding take. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { HEADER = 4, MAX_PAYLOAD = 2 << 20 };

static double now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e9 + t.tv_nsec;
}

static void fail(const char *why) {
  fprintf(stderr, "%s\n", why);
  exit(1);
}

static size_t read_payload(const char *path, char *payload) {
  FILE *f = fopen(path, "rb");
  if (!f) fail("cannot open the payload");
  size_t n = fread(payload, 1, MAX_PAYLOAD, f);
  fclose(f);
  return n;
}

/* Doubles the batch until one lasts the given time, and prints that one's mean. */
#define PRINT_TIME(milliseconds, operation)          \
  for (long batch = 1;; batch *= 2) {                \
    double start = now_ns();                         \
    for (long i = 0; i < batch; i++) {               \
      operation;                                     \
      __asm__ volatile("" ::: "memory");             \
    }                                                \
    double elapsed = now_ns() - start;               \
    if (elapsed >= (milliseconds) * 1e6) {           \
      printf("%f\n", elapsed / batch);               \
      break;                                         \
    }                                                \
  }
