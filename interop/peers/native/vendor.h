// What peer.c and bench.c need of a DDS; cyclone.c and fastdds.cpp each provide it.
// A process has one participant and one type, and takes its QoS from the command line.
#ifndef VENDOR_H
#define VENDOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct endpoint endpoint;

// A message is a value of the type that the vendor's generator made.
typedef void message;

// The members that the types of probe.idl begin with.
typedef struct {
  uint32_t seq, key, baggage_size;
  uint8_t *baggage;
} probe;

typedef struct {
  // The message is the reader's own, and is overwritten by the next sample. State is "alive", "disposed" or "no-writers".
  void (*sample)(message *m, bool valid, const char *state);
  void (*matched)(int current, int change);
  // Whether the other statuses are reported as events.
  bool statuses;
  // Unless null, a type of fixed size, which the endpoint has in place of the process's. Its samples are loans.
  const char *loaned;
} handlers;

void participant_open(void);
void participant_close(void);
bool participant_assert(void);

endpoint *writer_open(const char *topic, const handlers *h);
bool writer_write(endpoint *w, message *m);
// Returns a message for the next write, on an endpoint whose samples are loans.
message *writer_loan(endpoint *w);
bool writer_dispose(endpoint *w, message *m);
// These two fail where the vendor has no such call. A GUID has 16 bytes.
bool writer_write_dispose(endpoint *w, message *m);
bool writer_relate(endpoint *w, const uint8_t *guid, uint64_t sequence);
bool writer_unregister(endpoint *w, message *m);
bool writer_assert(endpoint *w);
bool writer_wait_acked(endpoint *w, int seconds);

// Samples reach the handler as they arrive; with the option "hold", only in reader_take.
endpoint *reader_open(const char *topic, const handlers *h);
void reader_take(endpoint *r);

// These three are for the types of probe.idl only.
message *probe_new(uint32_t baggage_size);
probe probe_of(message *m);
void probe_stamp(message *m, uint32_t key, uint32_t seq);

// These use the vendor's own codec on a payload with its header. Decoding returns NULL for a bad one.
message *message_decode(uint8_t *payload, size_t size);
uint8_t *message_encode(message *m, size_t *size); // the caller frees the result
void message_free(message *m);

#ifdef __cplusplus
}
#endif
#endif
