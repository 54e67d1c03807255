// vendor.h on Cyclone DDS.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dds/dds.h>
#include <dds/version.h>
#if DDS_VERSION_MAJOR == 0
#include <dds/ddsi/ddsi_cdrstream.h>
#else
#include <dds/ddsi/ddsi_serdata.h>
#endif

#include "cli.h"
#include "probe.h"
#include "vendor.h"

enum { take_batch = 64 };

struct endpoint {
  dds_entity_t entity;
  const handlers *on;
  void *messages[take_batch]; // reused, so that taking allocates nothing
};

static dds_entity_t participant, latest_topic;

static dds_return_t must(dds_return_t result, const char *what) {
  if (result < 0) die("%s: %s", what, dds_strretcode(result));
  return result;
}

// idlc calls the descriptor of a::B a_B_desc.
static const dds_topic_descriptor_t *descriptor_of(const char *type) {
  const dds_topic_descriptor_t *found;
  char *symbol = malloc(strlen(type) + sizeof "_desc"), *end = symbol;
  for (const char *c = type; *c; c++) *end++ = *c == ':' ? (c++, '_') : *c;
  strcpy(end, "_desc");
  if (!(found = dlsym(RTLD_DEFAULT, symbol))) die("unknown type %s", type);
  free(symbol);
  return found;
}

static const dds_topic_descriptor_t *descriptor(void) {
  static const dds_topic_descriptor_t *found;
  return found ? found : (found = descriptor_of(option("type", "KeyedSeq")));
}

static void set_security(dds_qos_t *q, const char *folder) {
  static const char *plugins[][2] = {
      {"dds.sec.auth.library.path", "dds_security_auth"},
      {"dds.sec.auth.library.init", "init_authentication"},
      {"dds.sec.auth.library.finalize", "finalize_authentication"},
      {"dds.sec.access.library.path", "dds_security_ac"},
      {"dds.sec.access.library.init", "init_access_control"},
      {"dds.sec.access.library.finalize", "finalize_access_control"},
      {"dds.sec.crypto.library.path", "dds_security_crypto"},
      {"dds.sec.crypto.library.init", "init_crypto"},
      {"dds.sec.crypto.library.finalize", "finalize_crypto"},
  };
  static const char *files[][2] = {
      {"dds.sec.auth.identity_ca", "identity_ca.cert.pem"},
      {"dds.sec.auth.identity_certificate", "cert.pem"},
      {"dds.sec.auth.private_key", "key.pem"},
      {"dds.sec.access.permissions_ca", "permissions_ca.cert.pem"},
      {"dds.sec.access.governance", "governance.p7s"},
      {"dds.sec.access.permissions", "permissions.p7s"},
  };
  for (size_t i = 0; i < sizeof plugins / sizeof *plugins; i++) dds_qset_prop(q, plugins[i][0], plugins[i][1]);
  for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
    char uri[4096];
    snprintf(uri, sizeof uri, "file:%s/%s", folder, files[i][1]);
    dds_qset_prop(q, files[i][0], uri);
  }
}

void participant_open(void) {
  dds_qos_t *q = dds_create_qos();
  if (option("security", NULL)) set_security(q, option("security", NULL));
  participant = must(dds_create_participant((dds_domainid_t)number("domain", 0), q, NULL), "participant");
  dds_delete_qos(q);
#if DDS_VERSION_MAJOR == 0
  dds_write_set_batch(tuned("batch"));
#endif
}

void participant_close(void) { must(dds_delete(participant), "closing"); }

bool participant_assert(void) { return dds_assert_liveliness(participant) == DDS_RETCODE_OK; }

static dds_duration_t duration(const char *name) { return number(name, 0) ? DDS_MSECS(number(name, 0)) : DDS_INFINITY; }

static void set_partitions(dds_qos_t *q, const char *list) {
  const char *names[16];
  uint32_t count = 0;
  char *copy = strdup(list), *rest = copy;
  while (rest && count < sizeof names / sizeof *names) names[count++] = strsep(&rest, ",");
  dds_qset_partition(q, count, names);
  free(copy);
}

// Cyclone ignores the policies that do not apply to the kind of endpoint.
static dds_qos_t *endpoint_qos(void) {
  dds_qos_t *q = dds_create_qos();
  int32_t depth = (int32_t)number("depth", 0);
  dds_history_kind_t history = depth ? DDS_HISTORY_KEEP_LAST : DDS_HISTORY_KEEP_ALL;
  dds_qset_reliability(q, number("best-effort", 0) ? DDS_RELIABILITY_BEST_EFFORT : DDS_RELIABILITY_RELIABLE, DDS_SECS(60));
  dds_qset_history(q, history, depth ? depth : 1);
  dds_qset_durability(q, (dds_durability_kind_t)number("durability", 0));
  // What a Cyclone writer keeps for late joiners follows this policy, not its history.
  dds_qset_durability_service(q, 0, history, depth ? depth : 1, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED);
  dds_qset_deadline(q, duration("deadline"));
  dds_qset_lifespan(q, duration("lifespan"));
  dds_qset_liveliness(q, (dds_liveliness_kind_t)number("liveliness", 0), duration("lease"));
  dds_qset_ownership(q, (dds_ownership_kind_t)number("ownership", 0));
  dds_qset_ownership_strength(q, (int32_t)number("strength", 0));
  dds_qset_writer_data_lifecycle(q, !number("no-autodispose", 0));
#if DDS_VERSION_MAJOR > 0
  dds_qset_writer_batching(q, tuned("batch"));
#endif
  if (option("partitions", NULL)) set_partitions(q, option("partitions", NULL));
  if (option("user-data", NULL)) dds_qset_userdata(q, option("user-data", NULL), strlen(option("user-data", NULL)));
  if (number("xcdr", 0)) {
    dds_data_representation_id_t id = number("xcdr", 0) == 2 ? DDS_DATA_REPRESENTATION_XCDR2 : DDS_DATA_REPRESENTATION_XCDR1;
    dds_qset_data_representation(q, 1, &id);
  }
  return q;
}

static void take_all(dds_entity_t reader, void *context) {
  endpoint *r = context;
  dds_sample_info_t infos[take_batch];
  for (int count = take_batch; count == take_batch;) {
    count = must(dds_take(reader, r->messages, infos, take_batch, take_batch), "take");
    for (int i = 0; i < count; i++) {
      dds_instance_state_t s = infos[i].instance_state;
      r->on->sample(r->messages[i], infos[i].valid_data, s == DDS_IST_ALIVE ? "alive" : s == DDS_IST_NOT_ALIVE_DISPOSED ? "disposed" : "no-writers");
    }
    if (r->on->loaned && count > 0) must(dds_return_loan(reader, r->messages, count), "returning a loan");
    if (r->on->loaned) r->messages[0] = NULL; // which asks for loans
  }
}

void reader_take(endpoint *r) { take_all(r->entity, r); }

#define ON_STATUS(name, action) \
  static void on_##name(dds_entity_t entity, const dds_##name##_status_t s, void *context) { \
    (void)entity, (void)context; \
    action; \
  }

ON_STATUS(publication_matched, ((endpoint *)context)->on->matched((int)s.current_count, s.current_count_change))
ON_STATUS(subscription_matched, ((endpoint *)context)->on->matched((int)s.current_count, s.current_count_change))
ON_STATUS(offered_incompatible_qos, report("incompatible policy=%u", s.last_policy_id))
ON_STATUS(requested_incompatible_qos, report("incompatible policy=%u", s.last_policy_id))
ON_STATUS(offered_deadline_missed, report("deadline-missed total=%u", s.total_count))
ON_STATUS(requested_deadline_missed, report("deadline-missed total=%u", s.total_count))
ON_STATUS(liveliness_lost, report("liveliness-lost total=%u", s.total_count))
ON_STATUS(liveliness_changed, report("liveliness alive=%u not-alive=%u", s.alive_count, s.not_alive_count))
ON_STATUS(sample_lost, report("sample-lost total=%u", s.total_count))

static dds_listener_t *listener_for(endpoint *e) {
  dds_listener_t *l = dds_create_listener(e);
  dds_lset_publication_matched(l, on_publication_matched);
  dds_lset_subscription_matched(l, on_subscription_matched);
  if (!number("hold", 0)) dds_lset_data_available(l, take_all);
  if (!e->on->statuses) return l;
  dds_lset_offered_incompatible_qos(l, on_offered_incompatible_qos);
  dds_lset_requested_incompatible_qos(l, on_requested_incompatible_qos);
  dds_lset_offered_deadline_missed(l, on_offered_deadline_missed);
  dds_lset_requested_deadline_missed(l, on_requested_deadline_missed);
  dds_lset_liveliness_lost(l, on_liveliness_lost);
  dds_lset_liveliness_changed(l, on_liveliness_changed);
  dds_lset_sample_lost(l, on_sample_lost);
  return l;
}

typedef dds_entity_t endpoint_maker(dds_entity_t, dds_entity_t, const dds_qos_t *, const dds_listener_t *);

static endpoint *open_endpoint(endpoint_maker *make, const char *name, const handlers *h) {
  endpoint *e = calloc(1, sizeof *e);
  e->on = h;
  for (int i = 0; i < take_batch && !h->loaned; i++) e->messages[i] = dds_alloc(descriptor()->m_size);
  latest_topic = must(dds_create_topic(participant, h->loaned ? descriptor_of(h->loaned) : descriptor(), name, NULL, NULL), "topic");
  dds_qos_t *q = endpoint_qos();
  dds_listener_t *l = listener_for(e);
  e->entity = must(make(participant, latest_topic, q, l), "endpoint");
  dds_delete_listener(l);
  dds_delete_qos(q);
  return e;
}

endpoint *writer_open(const char *topic, const handlers *h) { return open_endpoint(dds_create_writer, topic, h); }
endpoint *reader_open(const char *topic, const handlers *h) { return open_endpoint(dds_create_reader, topic, h); }

bool writer_write(endpoint *w, message *m) { return dds_write(w->entity, m) == DDS_RETCODE_OK; }
bool writer_dispose(endpoint *w, message *m) { return dds_dispose(w->entity, m) == DDS_RETCODE_OK; }
bool writer_write_dispose(endpoint *w, message *m) { return dds_writedispose(w->entity, m) == DDS_RETCODE_OK; }
bool writer_unregister(endpoint *w, message *m) { return dds_unregister_instance(w->entity, m) == DDS_RETCODE_OK; }
bool writer_assert(endpoint *w) { return dds_assert_liveliness(w->entity) == DDS_RETCODE_OK; }
bool writer_wait_acked(endpoint *w, int seconds) { return dds_wait_for_acks(w->entity, DDS_SECS(seconds)) == DDS_RETCODE_OK; }

message *writer_loan(endpoint *w) {
  message *m;
#if DDS_VERSION_MAJOR == 0
  must(dds_loan_sample(w->entity, &m), "loan");
#else
  must(dds_request_loan(w->entity, &m), "loan");
#endif
  return m;
}

bool writer_relate(endpoint *w, const uint8_t *guid, uint64_t sequence) {
  (void)w, (void)guid, (void)sequence;
  return false;
}

// The three C structures of probe.idl have KeyedSeq's members as their common start.

message *probe_new(uint32_t baggage_size) {
  KeyedSeq *m = dds_alloc(descriptor()->m_size);
  m->baggage = (dds_sequence_octet){baggage_size, baggage_size, dds_alloc(baggage_size), true};
  return m;
}

probe probe_of(message *m) {
  KeyedSeq *s = m;
  return (probe){s->seq, s->keyval, s->baggage._length, s->baggage._buffer};
}

void probe_stamp(message *m, uint32_t key, uint32_t seq) {
  KeyedSeq *s = m;
  s->keyval = key;
  s->seq = seq;
}

#if DDS_VERSION_MAJOR == 0

message *message_decode(uint8_t *payload, size_t size) {
  uint16_t id;
  memcpy(&id, payload, sizeof id);
  uint32_t version = ddsi_sertype_enc_id_xcdr_version(id), length = (uint32_t)size - 4, offset = 0;
  bool swap = (payload[1] & 1) != (DDSRT_ENDIAN == DDSRT_LITTLE_ENDIAN);
  if (!dds_stream_normalize_data((char *)payload + 4, &offset, length, swap, version, descriptor()->m_ops)) return NULL;
  message *m = dds_alloc(descriptor()->m_size);
  dds_istream_t in;
  dds_istream_init(&in, length, payload + 4, version);
  dds_stream_read(&in, m, descriptor()->m_ops);
  return m;
}

uint8_t *message_encode(message *m, size_t *size) {
  const uint32_t *ops = descriptor()->m_ops;
  uint32_t version = (uint32_t)number("xcdr", dds_stream_minimum_xcdr_version(ops));
  enum ddsi_sertype_extensibility extensibility = DDSI_SERTYPE_EXT_FINAL;
  dds_stream_extensibility(ops, &extensibility);
  uint16_t id = ddsi_sertype_get_native_enc_identifier(version, ddsi_sertype_extensibility_enc_format(extensibility));
  dds_ostream_t out;
  dds_ostream_init(&out, 0, version);
  if (!dds_stream_write(&out, m, ops)) die("cannot encode a sample");
  uint32_t padding = -out.m_index & 3;
  *size = 4 + out.m_index + padding;
  uint8_t *payload = calloc(*size, 1);
  memcpy(payload, &id, sizeof id);
  payload[3] = (uint8_t)padding;
  memcpy(payload + 4, out.m_buffer, out.m_index);
  dds_ostream_fini(&out);
  return payload;
}

#else

static const struct ddsi_sertype *sertype(void) {
  const struct ddsi_sertype *type;
  must(dds_get_entity_sertype(latest_topic, &type), "type");
  return type;
}

message *message_decode(uint8_t *payload, size_t size) {
  ddsrt_iovec_t whole = {.iov_base = payload, .iov_len = size};
  struct ddsi_serdata *data = ddsi_serdata_from_ser_iov(sertype(), SDK_DATA, 1, &whole, size);
  if (!data) return NULL;
  message *m = dds_alloc(descriptor()->m_size);
  if (!ddsi_serdata_to_sample(data, m, NULL, NULL)) die("cannot decode a sample");
  ddsi_serdata_unref(data);
  return m;
}

uint8_t *message_encode(message *m, size_t *size) {
  struct ddsi_serdata *data = ddsi_serdata_from_sample(sertype(), SDK_DATA, m);
  if (!data) die("cannot encode a sample");
  *size = ddsi_serdata_size(data);
  uint8_t *payload = malloc(*size);
  ddsi_serdata_to_ser(data, 0, *size, payload);
  ddsi_serdata_unref(data);
  return payload;
}

#endif

void message_free(message *m) { dds_sample_free(m, descriptor(), DDS_FREE_ALL); }
