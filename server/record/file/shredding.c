// Record shredding, as in Dremel (Melnik et al., 2010), but without a schema. Tokens that stand in the same
// place of like records go to one stream: the actors of all `start` events, say. A place is the path from the
// root. Strings are numbered. A stream's numbers are stored as differences if they are large and close
// together, and a byte of each at a time, so that each run of bytes has statistics of its own.
//
// The bytes are MARK, the strings, a header for each stream, and then each stream's types, planes and data.
// Streams are numbered in the order in which a walk through the value meets them.
#include "server/record/file/shredding.h"

#include "proto/base/map.h"
#include "server/record/file/tokens.h"

enum {
  MARK = 0xC1,      // which begins no msgpack
  LONGEST_ROW = 24, // a longer array is a list
  SMALL_BITS = 8,   // numbers up to this size are mostly choices among a few, whose differences mean nothing
  SHORTEST_CUT = 256, // a shorter run does not pay for a table of its own
};

// The int 0 mostly stands for none, and would spoil the differences, so in a stream it is a type of its own.
enum { ZERO_TYPE = PACKED_TYPE_COUNT };

// The steps of a path: an index in a row, or one of these. A key or a row's leading string is a step too.
enum { EDGE_ITEM = LONGEST_ROW, EDGE_ODD_ITEM, EDGE_KEY, EDGE_COUNT };

typedef struct Stream {
  uint32_t next[EDGE_COUNT]; // by edge: the stream that it leads to, or 0
  // While shredding.
  Buffer types;
  ARRAY(int64_t) numbers;
  Buffer data;
  uint32_t last_string; // 1 + its index, or 0
  // While unshredding.
  ByteCursor types_in;
  const uint8_t *planes;
  size_t number_count;
  size_t next_number;
  uint64_t previous;
  ByteCursor data_in;

  uint8_t width; // in bytes
  bool as_differences;
} Stream;

typedef struct Shredder Shredder;
struct Shredder {
  // Moves one token, from the value to a stream or back. A string's `number` is then its place in `strings`.
  PackedToken (*move)(Shredder *shredder, uint32_t stream);
  ARRAY(Stream) streams;
  uint32_t streams_met; // besides the root's
  Map keyed_edges;      // by stream and key: the next stream
  ARRAY(ByteCursor) strings;
  Map strings_by_hash; // to 1 + an index
  ByteCursor in;       // it has failed if anything has
  Buffer *out;
  size_t limit;
};

// Numbers the next stream. While unshredding, they are all there from the start.
static uint32_t meet_stream(Shredder *shredder) {
  if (++shredder->streams_met == shredder->streams.count)
    ARRAY_PUSH(shredder->streams, (Stream){0});
  return shredder->streams_met;
}

static inline uint32_t follow(Shredder *shredder, uint32_t stream, uint32_t edge) {
  uint32_t next = shredder->streams.items[stream].next[edge];
  if (!next) {
    next = meet_stream(shredder);
    shredder->streams.items[stream].next[edge] = next;
  }
  return next;
}

static uint32_t follow_key(Shredder *shredder, uint32_t stream, PackedToken key) {
  enum { MOST_KEYS = 1 << 16 }; // those beyond are data, and not the names of places
  uint64_t edge = pair_key((int32_t)stream, (int32_t)LESSER((uint64_t)key.number, MOST_KEYS));
  uint64_t next = map_get(&shredder->keyed_edges, edge);
  if (!next)
    map_put(&shredder->keyed_edges, edge, next = meet_stream(shredder));
  return (uint32_t)next;
}

static inline PackedToken walk(Shredder *shredder, uint32_t stream, int depth);

// A short array that begins with a scalar is a row, whose places differ. If that is a string, it says what
// sort of row. In a list of scalars, the odd and the even are often two columns.
static void walk_array(Shredder *shredder, uint32_t stream, int64_t count, int depth) {
  uint32_t items = follow(shredder, stream, EDGE_ITEM);
  PackedToken first = walk(shredder, items, depth);
  if (count <= LONGEST_ROW && first.type < PACKED_ARRAY) {
    stream = first.type == PACKED_STRING ? follow_key(shredder, stream, first) : stream;
    for (uint32_t i = 1; i < count && !shredder->in.failed; i++)
      walk(shredder, follow(shredder, stream, i), depth);
    return;
  }
  uint32_t odd = first.type < PACKED_ARRAY ? follow(shredder, stream, EDGE_ODD_ITEM) : items;
  for (int64_t i = 1; i < count && !shredder->in.failed; i++)
    walk(shredder, i % 2 ? odd : items, depth);
}

static void walk_map(Shredder *shredder, uint32_t stream, int64_t count, int depth) {
  uint32_t keys = follow(shredder, stream, EDGE_KEY);
  for (int64_t i = 0; i < count && !shredder->in.failed; i++)
    walk(shredder, follow_key(shredder, stream, walk(shredder, keys, depth)), depth);
}

static inline PackedToken walk(Shredder *shredder, uint32_t stream, int depth) {
  shredder->in.failed |= depth > 2 * MAX_PACKED_DEPTH;
  PackedToken token = shredder->in.failed ? (PackedToken){0} : shredder->move(shredder, stream);
  if (token.type == PACKED_ARRAY && token.number)
    walk_array(shredder, stream, token.number, depth + 1);
  else if (token.type == PACKED_MAP && token.number)
    walk_map(shredder, stream, token.number, depth + 1);
  return token;
}

static void shredder_free(Shredder *shredder) {
  EACH(stream, shredder->streams) {
    buffer_free(&stream->types);
    ARRAY_FREE(stream->numbers);
    buffer_free(&stream->data);
  }
  ARRAY_FREE(shredder->streams);
  ARRAY_FREE(shredder->strings);
  map_free(&shredder->keyed_edges);
  map_free(&shredder->strings_by_hash);
}

static bool is_string(const Shredder *shredder, uint64_t number, const ByteCursor *string) {
  const ByteCursor *known = number ? &shredder->strings.items[number - 1] : NULL;
  return known && known->left == string->left && memcmp(known->at, string->at, string->left) == 0;
}

// Gives 1 + its index.
static uint32_t intern(Shredder *shredder, const ByteCursor *string) {
  uint64_t hash = hash_bytes(string->at, string->left);
  uint64_t found = map_get(&shredder->strings_by_hash, hash);
  if (is_string(shredder, found, string))
    return (uint32_t)found;
  ARRAY_PUSH(shredder->strings, *string);
  map_put(&shredder->strings_by_hash, hash, shredder->strings.count);
  return shredder->strings.count;
}

static PackedToken move_to_stream(Shredder *shredder, uint32_t index) {
  Stream *stream = &shredder->streams.items[index];
  PackedToken token = token_read(&shredder->in);
  bool is_zero = token.type == PACKED_INT && !token.number;
  pack_byte(&stream->types, is_zero ? ZERO_TYPE : (uint8_t)token.type);
  if (token.type == PACKED_STRING) {
    ByteCursor string = token_contents(&shredder->in, token);
    if (!is_string(shredder, stream->last_string, &string))
      stream->last_string = intern(shredder, &string);
    token.number = stream->last_string - 1;
  }
  if (token.type == PACKED_BYTES)
    buffer_append(&stream->data, token_contents(&shredder->in, token).at, (size_t)token.number);
  if (token.type >= PACKED_INT && !is_zero)
    ARRAY_PUSH(stream->numbers, token.number);
  return token;
}

static uint64_t difference(int64_t before, int64_t after) {
  return zigzag((int64_t)((uint64_t)after - (uint64_t)before));
}

static uint64_t bit_length(uint64_t number) {
  return number ? 64 - (uint64_t)__builtin_clzll(number) : 0;
}

// Turns the numbers into those that are stored.
static void encode_numbers(Stream *stream) {
  uint64_t plain_bits = 0;
  uint64_t difference_bits = 0;
  int64_t previous = 0;
  EACH(number, stream->numbers) {
    plain_bits += bit_length(zigzag(*number));
    difference_bits += bit_length(difference(previous, *number));
    previous = *number;
  }
  stream->as_differences =
      plain_bits > (uint64_t)SMALL_BITS * stream->numbers.count && difference_bits < plain_bits;
  uint64_t all = 0;
  previous = 0;
  EACH(number, stream->numbers) {
    uint64_t stored = difference(previous, *number);
    previous = stream->as_differences ? *number : 0;
    *number = (int64_t)stored;
    all |= stored;
  }
  stream->width = (uint8_t)((bit_length(all) + 7) / 8);
}

// Ends the run of the last `size` bytes.
static void cut(Shredded *out, size_t size) {
  if (size < SHORTEST_CUT)
    return;
  ARRAY_PUSH(out->cuts, out->bytes.size - size);
  ARRAY_PUSH(out->cuts, out->bytes.size);
}

static void write_stream(const Stream *stream, Shredded *out) {
  buffer_append(&out->bytes, stream->types.data, stream->types.size);
  cut(out, stream->types.size);
  for (int plane = 0; plane < stream->width; plane++) {
    buffer_reserve(&out->bytes, stream->numbers.count);
    char *next = out->bytes.data + out->bytes.size;
    EACH(number, stream->numbers)
      *next++ = (char)((uint64_t)*number >> 8 * plane);
    buffer_truncate(&out->bytes, out->bytes.size + stream->numbers.count);
    cut(out, stream->numbers.count);
  }
  buffer_append(&out->bytes, stream->data.data, stream->data.size);
  cut(out, stream->data.size);
}

static void write_streams(Shredder *shredder, Shredded *out) {
  pack_byte(&out->bytes, MARK);
  varint_write(&out->bytes, shredder->strings.count);
  EACH(string, shredder->strings)
    pack_substring(&out->bytes, (const char *)string->at, string->left);
  varint_write(&out->bytes, shredder->streams.count);
  EACH(stream, shredder->streams) {
    encode_numbers(stream);
    varint_write(&out->bytes, stream->types.size);
    varint_write(&out->bytes, stream->types.size - stream->numbers.count);
    varint_write(&out->bytes, 2U * stream->width + stream->as_differences);
    varint_write(&out->bytes, stream->data.size);
  }
  EACH(stream, shredder->streams)
    write_stream(stream, out);
}

bool shred(const void *data, size_t size, Shredded *out) {
  Shredder shredder = {move_to_stream, .in = cursor_over(data, size)};
  ARRAY_PUSH(shredder.streams, (Stream){0});
  walk(&shredder, 0, 0);
  bool is_value = !shredder.in.failed && !shredder.in.left;
  if (is_value)
    write_streams(&shredder, out);
  shredder_free(&shredder);
  return is_value;
}

void shredded_free(Shredded *shredded) {
  buffer_free(&shredded->bytes);
  ARRAY_FREE(shredded->cuts);
}

bool is_shredded(const Buffer *bytes) {
  return bytes->size && (uint8_t)bytes->data[0] == MARK;
}

static int64_t next_number(Stream *stream) {
  uint64_t stored = 0;
  for (size_t plane = 0; plane < stream->width; plane++)
    stored |= (uint64_t)stream->planes[plane * stream->number_count + stream->next_number] << 8 * plane;
  stream->next_number++;
  uint64_t number = stream->previous + (uint64_t)unzigzag(stored);
  stream->previous = stream->as_differences ? number : 0;
  return (int64_t)number;
}

// False if the stream has no further token.
static bool next_token(const Shredder *shredder, Stream *stream, PackedToken *token) {
  uint8_t type = cursor_byte(&stream->types_in);
  if (stream->types_in.failed || type > ZERO_TYPE)
    return false;
  token->type = type == ZERO_TYPE ? PACKED_INT : type;
  if (type < PACKED_INT || type == ZERO_TYPE)
    return true;
  if (stream->next_number == stream->number_count)
    return false;
  token->number = next_number(stream);
  uint64_t end = token->type == PACKED_STRING  ? shredder->strings.count
                 : token->type == PACKED_BYTES ? stream->data_in.left + 1
                                               : UINT32_MAX;
  return token->type <= PACKED_FLOAT || (uint64_t)token->number < end;
}

static PackedToken move_from_stream(Shredder *shredder, uint32_t index) {
  Stream *stream = &shredder->streams.items[index];
  PackedToken token = {0};
  if (shredder->out->size > shredder->limit || !next_token(shredder, stream, &token)) {
    shredder->in.failed = true;
    return (PackedToken){0};
  }
  if (token.type == PACKED_STRING) {
    const ByteCursor *string = &shredder->strings.items[token.number];
    pack_substring(shredder->out, (const char *)string->at, string->left);
  } else {
    token_write(shredder->out, token,
                token.type == PACKED_BYTES ? cursor_take(&stream->data_in, (size_t)token.number) : NULL);
  }
  return token;
}

static void read_header(Shredder *shredder) {
  ByteCursor *in = &shredder->in;
  uint64_t tokens = varint_read(in);
  uint64_t without_number = varint_read(in);
  uint64_t form = varint_read(in);
  in->failed |= tokens > in->left || without_number > tokens || form / 2 > sizeof(uint64_t);
  ARRAY_PUSH(shredder->streams, (Stream){.types_in.left = tokens,
                                         .number_count = tokens - without_number,
                                         .data_in.left = varint_read(in),
                                         .width = (uint8_t)(form / 2),
                                         .as_differences = form % 2});
}

static void read_streams(Shredder *shredder) {
  ByteCursor *in = &shredder->in;
  cursor_byte(in);
  for (uint64_t left = varint_read(in); left && !in->failed; left--)
    ARRAY_PUSH(shredder->strings, token_expect_contents(in, PACKED_STRING));
  for (uint64_t left = varint_read(in); left && !in->failed; left--)
    read_header(shredder);
  EACH(stream, shredder->streams) {
    stream->types_in.at = cursor_take(in, stream->types_in.left);
    stream->planes = cursor_take(in, stream->width * stream->number_count);
    stream->data_in.at = cursor_take(in, stream->data_in.left);
  }
}

bool unshred(const Buffer *bytes, size_t limit, Buffer *out) {
  Shredder shredder = {move_from_stream, .in = cursor_over(bytes->data, bytes->size), .out = out,
                       .limit = limit};
  read_streams(&shredder);
  shredder.in.failed |= !shredder.streams.count;
  walk(&shredder, 0, 0);
  shredder_free(&shredder);
  return !shredder.in.failed;
}
