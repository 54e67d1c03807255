// Payloads cross the line protocol as hexadecimal text.
#ifndef HEX_H
#define HEX_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vendor.h"

static inline void bytes_from_hex(uint8_t *bytes, size_t size, const char *text) {
  for (size_t i = 0; i < size; i++) {
    char digits[] = {text[2 * i], text[2 * i + 1], '\0'};
    bytes[i] = (uint8_t)strtoul(digits, NULL, 16);
  }
}

static inline message *message_from_hex(const char *text) {
  size_t size = strlen(text) / 2;
  uint8_t *payload = malloc(size);
  bytes_from_hex(payload, size, text);
  message *m = size < 4 ? NULL : message_decode(payload, size);
  free(payload);
  return m;
}

// The caller frees the result.
static inline char *message_to_hex(message *m) {
  size_t size;
  uint8_t *payload = message_encode(m, &size);
  char *text = calloc(2 * size + 1, 1);
  for (size_t i = 0; i < size; i++) sprintf(text + 2 * i, "%02x", payload[i]);
  free(payload);
  return text;
}

#endif
