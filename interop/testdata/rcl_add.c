// Serves /add_two_ints with rcl alone, or given a time in milliseconds, calls it for that long and prints the median.
#include <example_interfaces/srv/add_two_ints.h>
#include <rcl/graph.h>
#include <rcl/rcl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MUST(call) \
  if ((call) != RCL_RET_OK) fprintf(stderr, "%s failed\n", #call), exit(1)

enum { max_trips = 1 << 20, patience_seconds = 60 };

static rcl_node_t node;
static rcl_wait_set_t waits;
static const rosidl_service_type_support_t *type;
static example_interfaces__srv__AddTwoInts_Request request;
static example_interfaces__srv__AddTwoInts_Response response;
static rmw_request_id_t id;

static int64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static int ascending(const void *a, const void *b) { return (*(int64_t *)a > *(int64_t *)b) - (*(int64_t *)a < *(int64_t *)b); }

// It ends when no request has come for a while.
static void serve(void) {
  rcl_service_t service = rcl_get_zero_initialized_service();
  rcl_service_options_t options = rcl_service_get_default_options();
  MUST(rcl_service_init(&service, &node, type, "add_two_ints", &options));
  for (;;) {
    MUST(rcl_wait_set_clear(&waits));
    MUST(rcl_wait_set_add_service(&waits, &service, NULL));
    MUST(rcl_wait(&waits, RCL_S_TO_NS((int64_t)patience_seconds)));
    if (rcl_take_request(&service, &id, &request) != RCL_RET_OK) continue;
    response.sum = request.a + request.b;
    MUST(rcl_send_response(&service, &id, &response));
  }
}

static void call(int64_t length) {
  rcl_client_t client = rcl_get_zero_initialized_client();
  rcl_client_options_t options = rcl_client_get_default_options();
  MUST(rcl_client_init(&client, &node, type, "add_two_ints", &options));
  bool available = false;
  for (int i = 0; i < patience_seconds && !available; i++) {
    MUST(rcl_service_server_is_available(&node, &client, &available));
    sleep(1);
  }
  static int64_t trips[max_trips];
  size_t count = 0;
  for (int64_t start = now(), began = start, sequence; count < max_trips && began - start < length; began = now()) {
    request.a = began;
    MUST(rcl_send_request(&client, &request, &sequence));
    do {
      MUST(rcl_wait_set_clear(&waits));
      MUST(rcl_wait_set_add_client(&waits, &client, NULL));
      MUST(rcl_wait(&waits, RCL_S_TO_NS((int64_t)patience_seconds)));
    } while (rcl_take_response(&client, &id, &response) != RCL_RET_OK);
    if (response.sum != began) fprintf(stderr, "a wrong sum\n"), exit(1);
    trips[count++] = now() - began;
  }
  qsort(trips, count, sizeof *trips, ascending);
  printf("mark p50=%lld\n", (long long)trips[count / 2]);
  MUST(rcl_client_fini(&client, &node));
}

int main(int argc, char **argv) {
  rcl_init_options_t init = rcl_get_zero_initialized_init_options();
  rcl_context_t context = rcl_get_zero_initialized_context();
  rcl_node_options_t options = rcl_node_get_default_options();
  MUST(rcl_init_options_init(&init, rcl_get_default_allocator()));
  MUST(rcl_init(0, NULL, &init, &context));
  node = rcl_get_zero_initialized_node(), waits = rcl_get_zero_initialized_wait_set();
  options.enable_rosout = false;
  MUST(rcl_node_init(&node, argc > 1 ? "timer" : "adder", "", &context, &options));
  MUST(rcl_wait_set_init(&waits, 0, 0, 0, 1, 1, 0, &context, rcl_get_default_allocator()));
  type = ROSIDL_GET_SRV_TYPE_SUPPORT(example_interfaces, srv, AddTwoInts);
  if (argc == 1) serve();
  call(RCL_MS_TO_NS(atoll(argv[1])));
  fflush(stdout);
  _exit(0);
}
