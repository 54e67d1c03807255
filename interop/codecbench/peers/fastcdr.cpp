// Times Fast-CDR with serializers written field by field, as ROS 2's are, and
// without the size pass that Fast DDS runs first. Version 1 has no mutable types.
#include <array>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <fastcdr/Cdr.h>

#include "timing.h"

using eprosima::fastcdr::Cdr;
using eprosima::fastcdr::FastBuffer;

struct Header { int32_t sec; uint32_t nanosec; std::string frame_id; };
struct Vector3 { double x, y, z; };
struct Quaternion { double x, y, z, w; };
struct PoseStamped { Header head; Vector3 position; Quaternion orientation; };
using Covariance = std::array<double, 9>;
struct Imu { Header head; Quaternion orientation; Covariance a; Vector3 velocity; Covariance b; Vector3 acceleration; Covariance c; };
struct Path { Header head; std::vector<PoseStamped> poses; };
struct Cloud { Header head; uint32_t height, width; std::vector<uint8_t> data; bool dense; };
struct Value { int32_t which; int64_t whole; double real; std::string text; Vector3 point; };
struct Values { std::vector<Value> items; };
struct Names { std::vector<std::string> items; };
struct Table { std::map<std::string, int32_t> items; };

// Each type's members are listed once, for a Writer or a Reader.
struct Writer {
  Cdr &cdr;
  template <class T> Writer &operator()(const T &x) { cdr << x; return *this; }
  template <class T> void length(std::vector<T> &list) { cdr << uint32_t(list.size()); }
};

struct Reader {
  Cdr &cdr;
  template <class T> Reader &operator()(T &x) { cdr >> x; return *this; }
  template <class K, class V> Reader &operator()(std::map<K, V> &x) { x.clear(); cdr >> x; return *this; }
  template <class T> void length(std::vector<T> &list) { uint32_t n; cdr >> n; list.resize(n); }
};

template <class IO> void walk(IO &io, Header &v) { io(v.sec)(v.nanosec)(v.frame_id); }
template <class IO> void walk(IO &io, Vector3 &v) { io(v.x)(v.y)(v.z); }
template <class IO> void walk(IO &io, Quaternion &v) { io(v.x)(v.y)(v.z)(v.w); }
template <class IO> void walk(IO &io, PoseStamped &v) { walk(io, v.head); walk(io, v.position); walk(io, v.orientation); }
template <class IO> void walk(IO &io, Cloud &v) { walk(io, v.head); io(v.height)(v.width)(v.data)(v.dense); }
template <class IO> void walk(IO &io, Names &v) { io(v.items); }
template <class IO> void walk(IO &io, Table &v) { io(v.items); }

template <class IO> void walk(IO &io, Imu &v) {
  walk(io, v.head);
  walk(io, v.orientation); io(v.a);
  walk(io, v.velocity); io(v.b);
  walk(io, v.acceleration); io(v.c);
}

template <class IO> void walk(IO &io, Path &v) {
  walk(io, v.head);
  io.length(v.poses);
  for (auto &pose : v.poses) walk(io, pose);
}

template <class IO> void walk(IO &io, Values &v) {
  io.length(v.items);
  for (auto &item : v.items) {
    io(item.which);
    switch (item.which) {
      case 0: io(item.whole); break;
      case 1: io(item.real); break;
      case 2: io(item.text); break;
      case 3: walk(io, item.point); break;
    }
  }
}

alignas(8) static char payload[MAX_PAYLOAD], output[MAX_PAYLOAD];
static size_t size;

template <class T> void decode(T &sample) {
  FastBuffer buffer(payload, size);
  Cdr cdr(buffer, Cdr::DEFAULT_ENDIAN, Cdr::DDS_CDR);
  cdr.read_encapsulation();
  Reader io{cdr};
  walk(io, sample);
}

template <class T> size_t encode(T &sample) {
  FastBuffer buffer(output, sizeof output);
  Cdr cdr(buffer, payload[1] & 1 ? Cdr::LITTLE_ENDIANNESS : Cdr::BIG_ENDIANNESS, Cdr::DDS_CDR);
  cdr.serialize_encapsulation();
  Writer io{cdr};
  walk(io, sample);
  return cdr.getSerializedDataLength();
}

template <class T> void run(int milliseconds) {
  T sample{};
  decode(sample);
  size_t n = encode(sample);
  if (n != size - (payload[3] & 3) || memcmp(output + HEADER, payload + HEADER, n - HEADER) != 0) fail("the bytes differ");
  PRINT_TIME(milliseconds, encode(sample));
  PRINT_TIME(milliseconds, decode(sample));
}

int main(int argc, char **argv) {
  if (argc != 4) fail("usage: fastcdr TYPE PAYLOAD_FILE MILLISECONDS");
  std::map<std::string, void (*)(int)> types{
      {"samples::Imu", run<Imu>},       {"samples::Path", run<Path>},   {"samples::Cloud", run<Cloud>},
      {"samples::Values", run<Values>}, {"samples::Names", run<Names>}, {"samples::Table", run<Table>},
  };
  size = read_payload(argv[2], payload);
  if (types.count(argv[1])) types[argv[1]](atoi(argv[3]));
}
