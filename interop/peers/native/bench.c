// The benchmark worker. ../../bench/worker is the same program on zdds.
#define _GNU_SOURCE
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"
#include "hex.h"
#include "vendor.h"

enum { fixed_size = 12, page = 4096, large = 64 << 10, max_trips = 1 << 22, max_payloads = 16, second = 1000000000 };

static long size, reply, peers, keys, topics, threads, rate, count, work;
static bool loans;
static endpoint **writers;
static atomic_long samples, gaps, matches, wanted_matches;

static bool is(const char *a, const char *b) { return strcmp(a, b) == 0; }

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

// The start of each type of ../../bench/fixed.idl.
typedef struct {
  uint32_t seq, key, length;
  uint8_t baggage[];
} fixed;

static const char *fixed_type(long bytes) {
  char *name = NULL;
  if (loans && asprintf(&name, "Fixed%ld", bytes) < 0) die("out of memory");
  return name;
}

static probe view(message *m) {
  fixed *f = m;
  return loans ? (probe){f->seq, f->key, f->length, f->baggage} : probe_of(m);
}

// Sets every byte of the baggage, as a sensor would, and marks each page with the sequence number.
static void fill(probe p) {
  memset(p.baggage, 0, p.baggage_size);
  for (uint32_t at = 0; at < p.baggage_size; at += page) p.baggage[at] = p.seq;
}

static bool intact(probe p, long bytes) {
  bool ok = p.baggage_size == bytes - fixed_size;
  for (uint32_t at = 0; at < p.baggage_size; at += page) ok &= p.baggage[at] == (uint8_t)p.seq;
  return ok;
}

// Fills and writes m, or a loan of its size.
static void send(endpoint *w, message *m, uint32_t key, uint32_t seq) {
  if (loans) {
    uint32_t length = probe_of(m).baggage_size;
    m = writer_loan(w);
    *(fixed *)m = (fixed){seq, key, length};
  } else {
    probe_stamp(m, key, seq);
  }
  fill(view(m));
  put(w, m);
}

static void on_matched(int current, int change) {
  (void)current;
  if (change > 0 && (matches += change) == wanted_matches) announce("matched");
}

typedef void sample_handler(message *, bool, const char *);

static void ignore(message *m, bool valid, const char *state) { (void)m, (void)valid, (void)state; }

// Opens a writer on each topic that begins with write_to, and a reader on each that begins with read_from. Either may be null.
static void join(const char *write_to, const char *read_from, sample_handler *on_sample) {
  static handlers writing = {.matched = on_matched}, reading = {.matched = on_matched};
  reading.sample = on_sample;
  writing.loaned = fixed_type(write_to && is(write_to, "Pong") ? reply : size);
  reading.loaned = fixed_type(read_from && is(read_from, "Pong") ? reply : size);
  wanted_matches = topics * peers * (!!write_to + !!read_from * number("readers", 1));
  writers = calloc(topics, sizeof *writers);
  participant_open();
  for (long i = 0; i < topics; i++) {
    char name[32];
    if (write_to) sprintf(name, "%s%ld", write_to, i), writers[i] = writer_open(name, &writing);
    for (long r = 0; read_from && r < number("readers", 1); r++) sprintf(name, "%s%ld", read_from, i), reader_open(name, &reading);
  }
}

// Times, of round trips or of one way, since the last mark.

typedef struct {
  int64_t *all;
  long count;
} times;

static pthread_mutex_t times_lock = PTHREAD_MUTEX_INITIALIZER;
static times trips, large_trips;

static void note(times *t, int64_t trip) {
  pthread_mutex_lock(&times_lock);
  if (!t->all) t->all = calloc(max_trips, sizeof *t->all);
  if (t->count < max_trips) t->all[t->count++] = trip;
  pthread_mutex_unlock(&times_lock);
}

static int ascending(const void *a, const void *b) { return (*(int64_t *)a > *(int64_t *)b) - (*(int64_t *)a < *(int64_t *)b); }

static void summarize(times *t, int64_t *p50, int64_t *p99) {
  pthread_mutex_lock(&times_lock);
  *p50 = *p99 = 0;
  if (t->count > 0) {
    qsort(t->all, t->count, sizeof *t->all, ascending);
    *p50 = t->all[t->count / 2], *p99 = t->all[t->count * 99 / 100];
  }
  t->count = 0;
  pthread_mutex_unlock(&times_lock);
}

static void mark(void) {
  int64_t at = now(CLOCK_REALTIME), p50, p99, large_p99;
  long total = samples;
  summarize(&large_trips, &p50, &large_p99);
  summarize(&trips, &p50, &p99);
  report("mark at=%" PRId64 " samples=%ld gaps=%ld p50=%" PRId64 " p99=%" PRId64 " large-p99=%" PRId64, at, total, (long)gaps, p50, p99, large_p99);
}

// Round trips. One ends when every peer has answered.

static message *outgoing;
static _Atomic int64_t ping_sent;
static atomic_uint ping_seq, answers;

static void send_ping(void) {
  answers = 0;
  ping_sent = now(CLOCK_MONOTONIC);
  send(writers[0], outgoing, 0, ++ping_seq);
}

static void on_pong(message *m, bool valid, const char *state) {
  (void)state;
  int64_t trip = now(CLOCK_MONOTONIC) - ping_sent;
  if (!valid || view(m).seq != ping_seq) return;
  if (!intact(view(m), reply)) gaps++;
  if (++answers != peers) return;
  note(&trips, trip);
  if (samples++ == 0) announce("running");
  if (!rate) send_ping();
}

static void on_ping(message *m, bool valid, const char *state) {
  (void)state;
  if (!valid) return;
  if (reply == size && !loans) return put(writers[0], m);
  if (!intact(view(m), size)) gaps++;
  send(writers[0], outgoing, 0, view(m).seq);
}

// Pings at the rate. Without one, pings until the first answer, since a volatile reader may miss the first sample.
static void *pace(void *unused) {
  for (int64_t at = now(CLOCK_MONOTONIC); rate || samples == 0;) {
    send_ping();
    sleep_until(CLOCK_MONOTONIC, at += rate ? second / rate : second / 5);
  }
  return unused;
}

// Streams. Each key has its own sequence, its own topic and its own writing thread.

static uint32_t *next_seq;

static void on_data(message *m, bool valid, const char *state) {
  (void)state;
  if (!valid) return;
  probe p = view(m);
  if ((next_seq[p.key] && p.seq != next_seq[p.key]) || !intact(p, size)) gaps++;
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
      for (int64_t until = work ? now(CLOCK_MONOTONIC) + work : 0; work && now(CLOCK_MONOTONIC) < until;) continue;
      send(writers[key % topics], m, key, seq);
    }
  }
  return NULL;
}

static void store(void) {
  message *m = probe_new(size - fixed_size);
  for (long key = 0; key < keys; key++) send(writers[0], m, key, 0);
}

// Nodes. Each topic has one paced writer, and is named for its key. A sample holds the time from before it was filled.

enum { max_topics = 64, stamp_at = 4 };

static struct {
  endpoint *writer;
  long key, size, rate;
} sensors[max_topics];
static long sensor_count;

static void on_reading(message *m, bool valid, const char *state) {
  (void)state;
  if (!valid) return;
  probe p = probe_of(m);
  if ((next_seq[p.key] && p.seq != next_seq[p.key]) || !intact(p, p.baggage_size + fixed_size)) gaps++;
  next_seq[p.key] = p.seq + 1;
  int64_t written;
  memcpy(&written, p.baggage + stamp_at, sizeof written);
  note(p.baggage_size >= large ? &large_trips : &trips, now(CLOCK_REALTIME) - written);
  samples++;
}

static void *sense(void *index) {
  __typeof__(*sensors) *s = &sensors[(long)index];
  message *m = probe_new(s->size - fixed_size);
  struct timespec period = {0, second / s->rate}, first = {0, period.tv_nsec * (s->key * 37 % 100 + 1) / 100};
  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  timerfd_settime(timer, 0, &(struct itimerspec){period, first}, NULL);
  uint32_t seq = 0;
  for (uint64_t ticks; read(timer, &ticks, sizeof ticks) > 0;)
    while (ticks-- > 0) {
      int64_t written = now(CLOCK_REALTIME);
      probe_stamp(m, s->key, seq++);
      fill(probe_of(m));
      memcpy(probe_of(m).baggage + stamp_at, &written, sizeof written);
      put(s->writer, m);
    }
  return NULL;
}

static void *spin(void *unused) {
  for (volatile long turns = 0;; turns++) continue;
  return unused;
}

// The option "publish" lists KEY:SIZE:RATE, and "subscribe" keys. Each topic has "peers" readers.
static void open_node(void) {
  static handlers events = {.matched = on_matched, .sample = on_reading};
  char *published = strdup(option("publish", "")), *subscribed = strdup(option("subscribe", "")), name[32];
  wanted_matches = number("matches", 1);
  participant_open();
  for (; published && *published; sensor_count++) {
    __typeof__(*sensors) *s = &sensors[sensor_count];
    if (sensor_count == max_topics || sscanf(strsep(&published, ","), "%ld:%ld:%ld", &s->key, &s->size, &s->rate) != 3) die("bad option publish");
    sprintf(name, "Topic%ld", s->key), s->writer = writer_open(name, &events);
  }
  while (subscribed && *subscribed) sprintf(name, "Topic%ld", atol(strsep(&subscribed, ","))), reader_open(name, &events);
}

static void prepare(const char *role) {
  if (is(role, "ping")) outgoing = probe_new(size - fixed_size), join("Ping", "Pong", on_pong);
  if (is(role, "pong")) outgoing = probe_new(reply - fixed_size), join("Pong", "Ping", on_ping);
  if (is(role, "inside")) join("Data", "Data", on_data);
  if (is(role, "node")) open_node();
  if (is(role, "flood")) join("Data", NULL, ignore);
  if (is(role, "sink")) join(NULL, "Data", on_data);
  if (is(role, "idle")) participant_open();
}

static void start(const char *role) {
  int64_t began = now(CLOCK_REALTIME);
  if (is(role, "ping")) spawn(pace, 0);
  for (long t = 0; (is(role, "flood") || is(role, "inside")) && t < threads; t++) spawn(flood, t);
  for (long i = 0; i < sensor_count; i++) spawn(sense, i);
  for (long i = 0; i < number("busy", 0); i++) spawn(spin, 0);
  if (is(role, "store")) join("Data", NULL, ignore), store();
  if (is(role, "fetch")) join(NULL, "Data", on_data);
  if (is(role, "mesh")) join("Data", "Data", ignore);
  report("began at=%" PRId64, began);
}

int main(int argc, char **argv) {
  const char *role = cli_init(argc, argv);
  size = number("size", 64), keys = number("keys", 1), topics = number("topics", 1);
  threads = number("threads", 1), rate = number("rate", 0), count = number("count", 1);
  reply = number("reply", size), peers = number("peers", 1), work = number("work", 0), loans = tuned("loans");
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
