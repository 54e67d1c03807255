/* Times Cyclone DDS's stream codec. Decoding is what Cyclone does with a sample
   that it receives: it validates the payload, and then reads it. */
#include <string.h>

#include <dds/dds.h>
#include <dds/ddsi/ddsi_cdrstream.h>

#include "samples.h"
#include "timing.h"

static char payload[MAX_PAYLOAD] __attribute__((aligned(8))), body[MAX_PAYLOAD] __attribute__((aligned(8)));
static const dds_topic_descriptor_t *type;
static uint32_t size, version;
static bool big_endian;

static void decode(void *sample) {
  if (big_endian) memcpy(body, payload + HEADER, size); /* validation swaps the bytes in place */
  uint32_t offset = 0;
  if (!dds_stream_normalize_data(body, &offset, size, big_endian, version, type->m_ops)) fail("invalid payload");
  dds_istream_t in;
  dds_istream_init(&in, size, body, version);
  dds_stream_read(&in, sample, type->m_ops);
}

static void encode(dds_ostream_t *out, const void *sample) {
  out->m_index = 0;
  dds_stream_write(out, sample, type->m_ops);
}

int main(int argc, char **argv) {
  const dds_topic_descriptor_t *types[] = {
      &samples_Imu_desc, &samples_Path_desc, &samples_Cloud_desc, &samples_Status_desc, &samples_Values_desc, &samples_Names_desc,
  };
  if (argc != 4) fail("usage: cyclone TYPE PAYLOAD_FILE MILLISECONDS");
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (strcmp(types[i]->m_typename, argv[1]) == 0) type = types[i];
  if (!type) return 0;

  size = read_payload(argv[2], payload) - HEADER;
  size -= payload[3] & 3;
  version = payload[1] >= 6 ? 2 : 1;
  big_endian = !(payload[1] & 1);
  memcpy(body, payload + HEADER, size);

  void *sample = calloc(1, type->m_size);
  dds_ostream_t out;
  dds_ostream_init(&out, MAX_PAYLOAD, version);
  decode(sample);
  encode(&out, sample);
  if (out.m_index != size || memcmp(out.m_buffer, body, size) != 0) fail("the bytes differ");

  int milliseconds = atoi(argv[3]);
  PRINT_TIME(milliseconds, encode(&out, sample));
  PRINT_TIME(milliseconds, decode(sample));
  return 0;
}
