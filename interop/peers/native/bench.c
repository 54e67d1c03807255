// The benchmark worker. ../../bench/worker is the same program on zdds.
#define _GNU_SOURCE
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"
#include "hex.h"
#include "vendor.h"

enum { fixed_size = 12, max_trips = 1 << 22, max_payloads = 16, second = 1000000000 };

static long size, keys, topics, threads, rate, count;
static endpoint **writers;
static atomic_long samples, gaps, matches, wanted_matches;

static int64_t now(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  return (int64_t)t.tv_sec * second + t.tv_nsec;
}

static void sleep_until(clockid_t clock, int64_t at) {
  clock_nanosleep(clock, TIMER_ABSTIME, &(struct timespec){at / second, at % second}, NULL);
}

static void announce(const char *event) { report("%s at=%" PRId64, event, now(CLOCK_REALTIME)); }

static void spawn(void *(*run)(void *), long argument) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, run, (void *)argument) != 0) die("cannot start a thread");
}

static void put(endpoint *w, message *m) {
  if (!writer_write(w, m)) die("cannot write");
}

static void on_matched(int current, int change) {
  (void)current;
  if (change > 0 && (matches += change) == wanted_matches) announce("matched");
}

typedef void sample_handler(message *, bool, const char *);

static void ignore(message *m, bool valid, const char *state) { (void)m, (void)valid, (void)state; }

// Opens a writer on each topic that begins with write_to, and a reader on each that begins with read_from. Either may be null.
static void join(const char *write_to, const char *read_from, sample_handler *on_sample) {
  static handlers events = {.matched = on_matched};
  events.sample = on_sample;
  wanted_matches = topics * number("peers", 1) * (!!write_to + !!read_from * number("readers", 1));
  writers = calloc(topics, sizeof *writers);
  participant_open();
  for (long i = 0; i < topics; i++) {
    char name[32];
    if (write_to) sprintf(name, "%s%ld", write_to, i), writers[i] = writer_open(name, &events);
    for (long r = 0; read_from && r < number("readers", 1); r++) sprintf(name, "%s%ld", read_from, i), reader_open(name, &events);
  }
}

// Round trips.

static pthread_mutex_t trips_lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t *trips;
static long trip_count;
static message *ping;
static _Atomic int64_t ping_sent;
static atomic_uint ping_seq;

static void send_ping(void) {
  probe_stamp(ping, 0, ++ping_seq);
  ping_sent = now(CLOCK_MONOTONIC);
  put(writers[0], ping);
}

static void on_pong(message *m, bool valid, const char *state) {
  (void)state;
  int64_t trip = now(CLOCK_MONOTONIC) - ping_sent;
  if (!valid || probe_of(m).seq != ping_seq) return;
  if (probe_of(m).baggage_size != size - fixed_size) gaps++;
  pthread_mutex_lock(&trips_lock);
  if (trip_count < max_trips) trips[trip_count++] = trip;
  pthread_mutex_unlock(&trips_lock);
  if (samples++ == 0) announce("running");
  if (!rate) send_ping();
}

static void on_ping(message *m, bool valid, const char *state) {
  (void)state;
  if (valid) put(writers[0], m);
}

// Pings at the rate. Without one, pings until the first answer, since a volatile reader may miss the first sample.
static void *pace(void *unused) {
  for (int64_t at = now(CLOCK_MONOTONIC); rate || samples == 0;) {
    send_ping();
    sleep_until(CLOCK_MONOTONIC, at += rate ? second / rate : second / 5);
  }
  return unused;
}

static int ascending(const void *a, const void *b) { return (*(int64_t *)a > *(int64_t *)b) - (*(int64_t *)a < *(int64_t *)b); }

static void mark(void) {
  int64_t at = now(CLOCK_REALTIME);
  long total = samples;
  pthread_mutex_lock(&trips_lock);
  int64_t p50 = 0, p99 = 0;
  if (trip_count > 0) {
    qsort(trips, trip_count, sizeof *trips, ascending);
    p50 = trips[trip_count / 2], p99 = trips[trip_count * 99 / 100];
  }
  trip_count = 0;
  pthread_mutex_unlock(&trips_lock);
  report("mark at=%" PRId64 " samples=%ld gaps=%ld p50=%" PRId64 " p99=%" PRId64, at, total, (long)gaps, p50, p99);
}

// Streams. Each key has its own sequence, its own topic and its own writing thread.

static uint32_t *next_seq;

static void on_data(message *m, bool valid, const char *state) {
  (void)state;
  if (!valid) return;
  probe p = probe_of(m);
  if ((next_seq[p.key] && p.seq != next_seq[p.key]) || p.baggage_size != size - fixed_size) gaps++;
  next_seq[p.key] = p.seq + 1;
  if (++samples == count) announce("arrived");
}

static long make_messages(message **into) {
  long made = 0;
  if (!option("payloads", NULL)) into[made++] = probe_new(size - fixed_size);
  char *rest = strdup(option("payloads", ""));
  while (rest && *rest && made < max_payloads) into[made++] = message_from_hex(strsep(&rest, ","));
  return made;
}

// Writes without end, or with a rate, count samples of each key.
static void *flood(void *first_key) {
  message *messages[max_payloads];
  long made = make_messages(messages);
  int64_t began = now(CLOCK_MONOTONIC);
  for (uint32_t seq = 0; !rate || seq < count; seq++) {
    if (rate) sleep_until(CLOCK_MONOTONIC, began + (int64_t)seq * second / rate);
    message *m = messages[seq % made];
    for (long key = (long)first_key; key < keys; key += threads) {
      probe_stamp(m, key, seq);
      put(writers[key % topics], m);
    }
  }
  return NULL;
}

static void store(void) {
  message *m = probe_new(size - fixed_size);
  for (long key = 0; key < keys; key++) {
    probe_stamp(m, key, 0);
    put(writers[0], m);
  }
}

static bool is(const char *a, const char *b) { return strcmp(a, b) == 0; }

static void prepare(const char *role) {
  if (is(role, "ping")) {
    trips = calloc(max_trips, sizeof *trips);
    ping = probe_new(size - fixed_size);
    join("Ping", "Pong", on_pong);
  }
  if (is(role, "pong")) join("Pong", "Ping", on_ping);
  if (is(role, "flood")) join("Data", NULL, ignore);
  if (is(role, "sink")) join(NULL, "Data", on_data);
  if (is(role, "idle")) participant_open();
}

static void start(const char *role) {
  int64_t began = now(CLOCK_REALTIME);
  if (is(role, "ping")) spawn(pace, 0);
  for (long t = 0; is(role, "flood") && t < threads; t++) spawn(flood, t);
  if (is(role, "store")) join("Data", NULL, ignore), store();
  if (is(role, "fetch")) join(NULL, "Data", on_data);
  if (is(role, "mesh")) join("Data", "Data", ignore);
  report("began at=%" PRId64, began);
}

int main(int argc, char **argv) {
  const char *role = cli_init(argc, argv);
  size = number("size", 64), keys = number("keys", 1), topics = number("topics", 1);
  threads = number("threads", 1), rate = number("rate", 0), count = number("count", 1);
  next_seq = calloc(keys, sizeof *next_seq);
  prepare(role);
  report("ready");

  char *rest;
  for (const char *verb; (verb = next_command(&rest));) {
    if (is(verb, "mark")) mark();
    if (is(verb, "start")) sleep_until(CLOCK_REALTIME, atoll(rest)), start(role);
  }
  _exit(0); // the writing threads never end
}
