// The test peer: one writer or reader, driven through standard input.
#include "cli.h"
#include "hex.h"
#include "vendor.h"

enum { fixed_size = 12, ack_seconds = 60 };

static bool is_probe;

static uint8_t pattern(uint32_t seq, uint32_t index) { return (uint8_t)((seq + index) % 251); }

static void on_sample(message *m, bool valid, const char *state) {
  if (!is_probe) {
    if (!valid) {
      report("instance state=%s", state);
      return;
    }
    char *payload = message_to_hex(m);
    report("sample state=%s payload=%s", state, payload);
    free(payload);
    return;
  }
  probe p = probe_of(m);
  if (!valid) {
    report("instance key=%u state=%s", p.key, state);
    return;
  }
  bool intact = true;
  for (uint32_t i = 0; i < p.baggage_size; i++) intact &= p.baggage[i] == pattern(p.seq, i);
  report("sample key=%u seq=%u size=%u intact=%d state=%s", p.key, p.seq, p.baggage_size + fixed_size, intact, state);
}

static void on_matched(int current, int change) {
  (void)change;
  report("matched count=%d", current);
}

// Applies an operation to the probe that "KEY [SEQ SIZE]" describes.
static bool with_probe(endpoint *w, bool (*operation)(endpoint *, message *), const char *arguments) {
  uint32_t key = 0, seq = 0, size = fixed_size;
  if (!is_probe || sscanf(arguments, "%u %u %u", &key, &seq, &size) < 1 || size < fixed_size) return false;
  message *m = probe_new(size - fixed_size);
  probe_stamp(m, key, seq);
  probe p = probe_of(m);
  for (uint32_t i = 0; i < p.baggage_size; i++) p.baggage[i] = pattern(seq, i);
  bool ok = operation(w, m);
  message_free(m);
  return ok;
}

static bool with_payload(endpoint *w, bool (*operation)(endpoint *, message *), const char *hex) {
  message *m = message_from_hex(hex);
  if (!m) return false;
  bool ok = operation(w, m);
  message_free(m);
  return ok;
}

// Makes later samples answer the one that "GUID SEQUENCE" names.
static bool relate(endpoint *w, const char *arguments) {
  uint8_t guid[16];
  char hex[2 * sizeof guid + 1];
  unsigned long long sequence;
  if (sscanf(arguments, "%32s %llu", hex, &sequence) != 2 || strlen(hex) != 2 * sizeof guid) return false;
  bytes_from_hex(guid, sizeof guid, hex);
  return writer_relate(w, guid, sequence);
}

static bool obey_as_writer(endpoint *w, const char *verb, const char *rest) {
  if (strcmp(verb, "write") == 0) return with_probe(w, writer_write, rest);
  if (strcmp(verb, "dispose") == 0) return with_probe(w, writer_dispose, rest);
  if (strcmp(verb, "write-dispose") == 0) return with_probe(w, writer_write_dispose, rest);
  if (strcmp(verb, "relate") == 0) return relate(w, rest);
  if (strcmp(verb, "unregister") == 0) return with_probe(w, writer_unregister, rest);
  if (strcmp(verb, "write-payload") == 0) return with_payload(w, writer_write, rest);
  if (strcmp(verb, "dispose-payload") == 0) return with_payload(w, writer_dispose, rest);
  if (strcmp(verb, "assert") == 0) return writer_assert(w);
  if (strcmp(verb, "assert-participant") == 0) return participant_assert();
  if (strcmp(verb, "wait-acked") == 0) return writer_wait_acked(w, ack_seconds);
  return false;
}

static bool obey_as_reader(endpoint *r, const char *verb, const char *rest) {
  (void)rest;
  if (strcmp(verb, "take") != 0) return false;
  reader_take(r);
  return true;
}

int main(int argc, char **argv) {
  const char *role = cli_init(argc, argv);
  bool writes = strcmp(role, "pub") == 0;
  if (!writes && strcmp(role, "sub") != 0) die("unknown role %s", role);
  const char *type = option("type", "KeyedSeq");
  is_probe = strcmp(type, "KeyedSeq") == 0 || strcmp(type, "KeylessSeq") == 0;

  static const handlers events = {.sample = on_sample, .matched = on_matched, .statuses = true};
  participant_open();
  endpoint *e = (writes ? writer_open : reader_open)(option("topic", "Probe"), &events);
  if (number("second-reader", 0)) reader_open(option("topic", "Probe"), &events);
  if (option("reads", NULL)) reader_open(option("reads", NULL), &events);
  report("ready");

  char *rest;
  for (const char *verb; (verb = next_command(&rest));) {
    report("done ok=%d", (writes ? obey_as_writer : obey_as_reader)(e, verb, rest));
  }
  participant_close();
  return 0;
}
