// vendor.h on Fast DDS.
#include <arpa/inet.h>

#include <cstring>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>

#include <fastdds/dds/core/LoanableSequence.hpp>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/log/Log.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/DataWriterListener.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/DataReaderListener.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastdds/rtps/transport/shared_mem/SharedMemTransportDescriptor.h>

#include "cli.h"
#include "probe.h"
#include "vendor.h"

using namespace eprosima::fastdds::dds;
using eprosima::fastrtps::Duration_t;
using eprosima::fastrtps::rtps::SampleIdentity;
using eprosima::fastrtps::rtps::SerializedPayload_t;

namespace {

using TypeMaker = TopicDataType *(*)();

std::map<std::string, TypeMaker> &type_makers() {
  static std::map<std::string, TypeMaker> makers;
  return makers;
}

DomainParticipant *participant;
Publisher *publisher;
Subscriber *subscriber;

template <class T> T *must(T *made, const char *what) {
  if (made) return made;
  Log::Flush(); // the reason is printed by another thread
  die("cannot make the %s", what);
}

TypeSupport &type() {
  static TypeSupport support(must(type_makers()[option("type", "KeyedSeq")], "type")());
  return support;
}

bool is_keyed_probe() {
  static const bool keyed = type().get_type_name() == "KeyedSeq";
  return keyed;
}

template <class F> auto as_probe(message *m, F use) {
  return is_keyed_probe() ? use(*static_cast<KeyedSeq *>(m)) : use(*static_cast<KeylessSeq *>(m));
}

Duration_t millis(long ms) { return {int32_t(ms / 1000), uint32_t(ms % 1000 * 1000000)}; }

Duration_t duration(const char *name) { return number(name, 0) ? millis(number(name, 0)) : eprosima::fastrtps::c_TimeInfinite; }

void set_security(DomainParticipantQos &q, const std::string &folder) {
  auto &p = q.properties().properties();
  const std::string auth = "dds.sec.auth.builtin.PKI-DH.", access = "dds.sec.access.builtin.Access-Permissions.";
  const std::string uri = "file://" + folder + "/";
  p.emplace_back("dds.sec.auth.plugin", "builtin.PKI-DH");
  p.emplace_back(auth + "identity_ca", uri + "identity_ca.cert.pem");
  p.emplace_back(auth + "identity_certificate", uri + "cert.pem");
  p.emplace_back(auth + "private_key", uri + "key.pem");
  p.emplace_back("dds.sec.access.plugin", "builtin.Access-Permissions");
  p.emplace_back(access + "permissions_ca", uri + "permissions_ca.cert.pem");
  p.emplace_back(access + "governance", uri + "governance.p7s");
  p.emplace_back(access + "permissions", uri + "permissions.p7s");
  p.emplace_back("dds.sec.crypto.plugin", "builtin.AES-GCM-GMAC");
}

void set_transports(DomainParticipantQos &q) {
  if (!tuned("udp") && !tuned("shm")) return;
  q.transport().use_builtin_transports = false;
  if (tuned("shm")) {
    auto shm = std::make_shared<eprosima::fastdds::rtps::SharedMemTransportDescriptor>();
    shm->segment_size(64 << 20);
    shm->max_message_size(2 << 20);
    shm->port_queue_capacity(8192);
    q.transport().user_transports.push_back(shm);
    return;
  }
  auto udp = std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>();
  if (tuned("buffers")) udp->sendBufferSize = udp->receiveBufferSize = 4 << 20;
  if (tuned("loopback")) udp->interfaceWhiteList.push_back("127.0.0.1");
  if (tuned("mtu")) udp->maxMessageSize = 1472;
  q.transport().user_transports.push_back(udp);
}

template <class Qos> Qos group_qos() {
  Qos q;
  std::istringstream list(option("partitions", ""));
  for (std::string name; std::getline(list, name, ',');) q.partition().push_back(name.c_str());
  return q;
}

template <class Qos> Qos endpoint_qos() {
  Qos q;
  q.reliability().kind = number("best-effort", 0) ? BEST_EFFORT_RELIABILITY_QOS : RELIABLE_RELIABILITY_QOS;
  q.reliability().max_blocking_time = millis(60000);
  q.history().kind = number("depth", 0) ? KEEP_LAST_HISTORY_QOS : KEEP_ALL_HISTORY_QOS;
  q.history().depth = number("depth", 1);
  if (long limit = number("limit", 0)) {
    q.resource_limits().max_samples = q.resource_limits().max_samples_per_instance = limit;
    q.resource_limits().allocated_samples = limit;
    q.resource_limits().max_instances = 1;
  }
  if (long instances = number("instances", 0)) {
    q.resource_limits().max_instances = instances;
    q.resource_limits().max_samples = instances * q.resource_limits().max_samples_per_instance;
  }
  q.endpoint().history_memory_policy = eprosima::fastrtps::rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  q.durability().kind = DurabilityQosPolicyKind(number("durability", 0));
  q.deadline().period = duration("deadline");
  q.liveliness().kind = LivelinessQosPolicyKind(number("liveliness", 0));
  q.liveliness().lease_duration = duration("lease");
  if (long lease = number("lease", 0)) q.liveliness().announcement_period = millis(lease / 4);
  q.ownership().kind = OwnershipQosPolicyKind(number("ownership", 0));
  const char *user_data = option("user-data", "");
  q.user_data().data_vec({user_data, user_data + strlen(user_data)});
  return q;
}

Topic *topic_named(const char *name, const char *loaned) {
  static std::map<std::string, Topic *> topics;
  Topic *&topic = topics[name];
  if (loaned && participant->find_type(loaned).empty()) TypeSupport(must(type_makers()[loaned], "type")()).register_type(participant);
  if (!topic) topic = must(participant->create_topic(name, loaned ? loaned : type().get_type_name(), TOPIC_QOS_DEFAULT), "topic");
  return topic;
}

// The parameter rises by one for each further reader.
TopicDescription *filtered(Topic *topic) {
  static long readers;
  if (!option("filter", nullptr)) return topic;
  const std::string parameter = std::to_string(number("parameter", 0) + readers++);
  return must(participant->create_contentfilteredtopic("Filtered" + parameter, topic, option("filter", ""), {parameter}), "filtered topic");
}

StatusMask wanted(const handlers *h) {
  if (h->statuses) return StatusMask::all();
  return StatusMask::publication_matched() << StatusMask::subscription_matched() << StatusMask::data_available();
}

void report_related(const SampleIdentity &id) {
  if (id == SampleIdentity::unknown()) return;
  char hex[33], *end = hex;
  for (auto byte : id.writer_guid().guidPrefix.value) end += sprintf(end, "%02x", byte);
  for (auto byte : id.writer_guid().entityId.value) end += sprintf(end, "%02x", byte);
  report("related writer=%s sequence=%llu", hex, static_cast<unsigned long long>(id.sequence_number().to64long()));
}

} // namespace

// Code that the harness generates calls this for each type, before main.
void register_type(const char *name, TypeMaker make) { type_makers()[name] = make; }

struct endpoint : DataWriterListener, DataReaderListener {
  const handlers *on;
  DataWriter *writer = nullptr;
  DataReader *reader = nullptr;
  message *latest = type().create_data();
  const bool hold = number("hold", 0);
  SampleIdentity related = SampleIdentity::unknown();
  std::mutex taking;

  explicit endpoint(const handlers *h) : on(h) {}

  void take_loans(DataReader *from) {
    LoanableSequence<char> loans; // only its pointers are used
    for (SampleInfoSeq infos; from->take(loans, infos) == ReturnCode_t::RETCODE_OK; from->return_loan(loans, infos))
      for (int i = 0; i < infos.length(); i++) on->sample(loans.buffer()[i], infos[i].valid_data, "alive");
  }

  void take_all(DataReader *from) {
    std::lock_guard<std::mutex> lock(taking);
    if (on->loaned) return take_loans(from);
    for (SampleInfo info; from->take_next_sample(latest, &info) == ReturnCode_t::RETCODE_OK;) {
      if (!info.valid_data && is_keyed_probe()) {
        // Fast DDS fills in no key here, but so short a key is its own hash.
        uint32_t key;
        memcpy(&key, static_cast<const uint8_t *>(info.instance_handle.value), sizeof key);
        probe_stamp(latest, ntohl(key), 0);
      }
      if (info.valid_data && on->statuses) report_related(info.related_sample_identity);
      auto s = info.instance_state;
      on->sample(latest, info.valid_data, s == ALIVE_INSTANCE_STATE ? "alive" : s == NOT_ALIVE_DISPOSED_INSTANCE_STATE ? "disposed" : "no-writers");
    }
  }

  void on_data_available(DataReader *from) override {
    if (!hold) take_all(from);
  }
  void on_publication_matched(DataWriter *, const PublicationMatchedStatus &s) override {
    on->matched(s.current_count, s.current_count_change);
  }
  void on_subscription_matched(DataReader *, const SubscriptionMatchedStatus &s) override {
    on->matched(s.current_count, s.current_count_change);
  }
  void on_offered_incompatible_qos(DataWriter *, const OfferedIncompatibleQosStatus &s) override {
    report("incompatible policy=%u", s.last_policy_id);
  }
  void on_requested_incompatible_qos(DataReader *, const RequestedIncompatibleQosStatus &s) override {
    report("incompatible policy=%u", s.last_policy_id);
  }
  void on_offered_deadline_missed(DataWriter *, const OfferedDeadlineMissedStatus &s) override {
    report("deadline-missed total=%u", s.total_count);
  }
  void on_requested_deadline_missed(DataReader *, const RequestedDeadlineMissedStatus &s) override {
    report("deadline-missed total=%u", s.total_count);
  }
  void on_liveliness_lost(DataWriter *, const LivelinessLostStatus &s) override {
    report("liveliness-lost total=%d", s.total_count);
  }
  void on_liveliness_changed(DataReader *, const LivelinessChangedStatus &s) override {
    report("liveliness alive=%d not-alive=%d", s.alive_count, s.not_alive_count);
  }
  void on_sample_lost(DataReader *, const SampleLostStatus &s) override { report("sample-lost total=%d", s.total_count); }
};

void participant_open() {
  DomainParticipantQos q;
  if (option("security", nullptr)) set_security(q, option("security", nullptr));
  set_transports(q);
  if (long lease = number("participant-lease", 0)) {
    q.wire_protocol().builtin.discovery_config.leaseDuration = millis(lease);
    q.wire_protocol().builtin.discovery_config.leaseDuration_announcementperiod = millis(lease / 4);
  }
  participant = must(DomainParticipantFactory::get_instance()->create_participant(number("domain", 0), q), "participant");
  type().register_type(participant);
  publisher = must(participant->create_publisher(group_qos<PublisherQos>()), "publisher");
  subscriber = must(participant->create_subscriber(group_qos<SubscriberQos>()), "subscriber");
}

void participant_close() {
  participant->delete_contained_entities();
  DomainParticipantFactory::get_instance()->delete_participant(participant);
}

bool participant_assert() { return participant->assert_liveliness() == ReturnCode_t::RETCODE_OK; }

endpoint *writer_open(const char *topic, const handlers *h) {
  auto q = endpoint_qos<DataWriterQos>();
  q.lifespan().duration = duration("lifespan");
  q.ownership_strength().value = number("strength", 0);
  q.writer_data_lifecycle().autodispose_unregistered_instances = !number("no-autodispose", 0);
  if (*option("store", "")) {
    auto &p = q.properties().properties();
    p.emplace_back("dds.persistence.plugin", "builtin.SQLITE3");
    p.emplace_back("dds.persistence.sqlite3.filename", option("store", ""));
    p.emplace_back("dds.persistence.guid", "70.65.65.72.0.0.0.0.0.0.0.1|0.0.1.2");
  }
  if (tuned("filters")) q.writer_resource_limits().reader_filters_allocation.maximum = 128;
  if (tuned("timers")) {
    q.reliable_writer_qos().times.heartbeatPeriod = millis(tuned("mtu") ? 5 : 10);
    q.reliable_writer_qos().times.nackResponseDelay = millis(0);
  }
  auto *e = new endpoint(h);
  e->writer = must(publisher->create_datawriter(topic_named(topic, h->loaned), q, e, wanted(h)), "writer");
  return e;
}

endpoint *reader_open(const char *topic, const handlers *h) {
  auto q = endpoint_qos<DataReaderQos>();
  q.lifespan().duration = duration("lifespan"); // a Fast DDS reader goes by its own setting, not the writer's
  if (tuned("timers")) q.reliable_reader_qos().times.heartbeatResponseDelay = millis(0);
  auto *e = new endpoint(h);
  e->reader = must(subscriber->create_datareader(filtered(topic_named(topic, h->loaned)), q, e, wanted(h)), "reader");
  return e;
}

void reader_take(endpoint *r) { r->take_all(r->reader); }

// A write that waited for room can fail although room was made, so it gets further tries.
bool writer_write(endpoint *w, message *m) {
  for (int tries = 0; tries < 100; tries++) {
    eprosima::fastrtps::rtps::WriteParams params;
    params.related_sample_identity(w->related);
    if (w->writer->write(m, params)) return true;
  }
  return false;
}

message *writer_loan(endpoint *w) {
  message *m;
  for (int tries = 0; tries < 1000000; tries++, std::this_thread::yield())
    if (w->writer->loan_sample(m) == ReturnCode_t::RETCODE_OK) return m;
  die("cannot get a loan");
}

bool writer_relate(endpoint *w, const uint8_t *guid, uint64_t sequence) {
  auto &writer = w->related.writer_guid();
  memcpy(writer.guidPrefix.value, guid, writer.guidPrefix.size);
  memcpy(writer.entityId.value, guid + writer.guidPrefix.size, writer.entityId.size);
  w->related.sequence_number({int32_t(sequence >> 32), uint32_t(sequence)});
  return true;
}

bool writer_write_dispose(endpoint *, message *) { return false; }
bool writer_dispose(endpoint *w, message *m) { return w->writer->dispose(m, HANDLE_NIL) == ReturnCode_t::RETCODE_OK; }
bool writer_unregister(endpoint *w, message *m) { return w->writer->unregister_instance(m, HANDLE_NIL) == ReturnCode_t::RETCODE_OK; }
bool writer_assert(endpoint *w) { return w->writer->assert_liveliness() == ReturnCode_t::RETCODE_OK; }
bool writer_wait_acked(endpoint *w, int seconds) { return w->writer->wait_for_acknowledgments({seconds, 0}) == ReturnCode_t::RETCODE_OK; }

message *probe_new(uint32_t baggage_size) {
  message *m = type().create_data();
  as_probe(m, [&](auto &s) { s.baggage().resize(baggage_size); });
  return m;
}

probe probe_of(message *m) {
  return as_probe(m, [](auto &s) { return probe{s.seq(), s.keyval(), uint32_t(s.baggage().size()), s.baggage().data()}; });
}

void probe_stamp(message *m, uint32_t key, uint32_t seq) {
  as_probe(m, [&](auto &s) { s.keyval(key), s.seq(seq); });
}

message *message_decode(uint8_t *bytes, size_t size) {
  SerializedPayload_t payload(size);
  memcpy(payload.data, bytes, size);
  payload.length = size;
  message *m = type().create_data();
  if (type().deserialize(&payload, m)) return m;
  message_free(m);
  return nullptr;
}

uint8_t *message_encode(message *m, size_t *size) {
  SerializedPayload_t payload(type().get_serialized_size_provider(m)());
  if (!type().serialize(m, &payload)) die("cannot encode a sample");
  *size = payload.length;
  return static_cast<uint8_t *>(memcpy(malloc(payload.length), payload.data, payload.length));
}

void message_free(message *m) { type().delete_data(m); }
