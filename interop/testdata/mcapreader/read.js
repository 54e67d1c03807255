// Prints a file's profile, and then each message as its topic and JSON. It reads the file by
// its index and as a stream, and fails if the two differ.
const fs = require("node:fs");
const { McapIndexedReader, McapStreamReader } = require("@mcap/core");
const { loadDecompressHandlers } = require("@mcap/support");
const { parseIDL } = require("@foxglove/omgidl-parser");
const idl = require("@foxglove/omgidl-serialization");
const rosmsg = require("@foxglove/rosmsg");
const ros = require("@foxglove/rosmsg2-serialization");

function decoder(schema) {
  const text = Buffer.from(schema.data).toString();
  if (schema.encoding === "ros2msg") {
    return new ros.MessageReader(rosmsg.parse(text, { ros2: true }));
  }
  return new idl.MessageReader(schema.name, parseIDL(text));
}

function plain(_, value) {
  if (typeof value === "bigint") return Number(value);
  return ArrayBuffer.isView(value) ? Array.from(value) : value;
}

async function main(path) {
  const file = fs.readFileSync(path);
  const decompressHandlers = await loadDecompressHandlers();
  const readable = {
    size: async () => BigInt(file.length),
    read: async (offset, size) => Uint8Array.from(file.subarray(Number(offset), Number(offset + size))),
  };
  const indexed = await McapIndexedReader.Initialize({ readable, decompressHandlers });
  console.log(`profile "${indexed.header.profile}"`);
  let count = 0;
  for await (const message of indexed.readMessages({ validateCrcs: true })) {
    const channel = indexed.channelsById.get(message.channelId);
    const value = decoder(indexed.schemasById.get(channel.schemaId)).readMessage(message.data);
    console.log(channel.topic, JSON.stringify(value, plain));
    count++;
  }
  const stream = new McapStreamReader({ decompressHandlers, validateCrcs: true });
  stream.append(file);
  for (let record; (record = stream.nextRecord()); ) {
    if (record.type === "Message") count--;
  }
  if (count !== 0 || !stream.done()) throw new Error("the index and the stream differ");
}

main(process.argv[2]);
