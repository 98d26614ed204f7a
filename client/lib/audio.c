// Audio comes in parts, and is kept in a file that its SHA-256 names.
#include <stdio.h>

#include "client/lib/internal.h"
#include "proto/base/folders.h"
#include "proto/base/hex.h"

enum { MAX_AUDIO_BYTES = 64 << 20 };

static void ask_for_rest(TroupeClient *client, int64_t id, const char *hash, Buffer gathered) {
  PendingQuestion *question = question_begin(client, id, TROUPE_AUDIO, "audio", 2);
  question->audio = string_copy(hash);
  question->gathered = gathered;
  pack_string(&question->frame, "hash");
  pack_string(&question->frame, hash);
  pack_string(&question->frame, "offset");
  pack_int(&question->frame, (int64_t)gathered.size);
  question_send(client, question);
}

// The server chose the hash, so it must not be able to lead out of the cache.
static bool find_path(const char *hash, Buffer *path, Error *error) {
  size_t length = strspn(hash, "0123456789abcdef");
  if (length != SHA256_HEX_LENGTH || hash[length])
    return error_set(error, STATUS_BAD_INPUT, "that is not the hash of a sound");
  char name[sizeof "audio/" + SHA256_HEX_LENGTH];
  snprintf(name, sizeof name, "audio/%s", hash);
  return user_cache_path(path, name, error);
}

int64_t troupe_ask_audio(TroupeClient *client, const char *audio) {
  GUARD(client, 0);
  int64_t id = ++client->last_id;
  Buffer path = {0};
  Error error;
  if (!find_path(audio, &path, &error))
    client_notify(client, TROUPE_AUDIO, id, false, error.message);
  else if (file_status(path.data).type == ORDINARY_FILE)
    client_notify(client, TROUPE_AUDIO, id, true, path.data);
  else
    ask_for_rest(client, id, audio, (Buffer){0});
  buffer_free(&path);
  return id;
}

// All servers share the cache, so none may put its own sound under another's hash.
static bool check_hash(const PendingQuestion *question, Error *error) {
  char hash[SHA256_HEX_LENGTH + 1];
  sha256_hex(question->gathered.data, question->gathered.size, hash);
  return strcmp(hash, question->audio) == 0 ||
         error_set(error, STATUS_FAILED, "the sound does not match its hash");
}

static void keep(TroupeClient *client, const PendingQuestion *question) {
  Buffer path = {0};
  Error error;
  bool kept = check_hash(question, &error) && find_path(question->audio, &path, &error) &&
              file_create_once(path.data, question->gathered.data, question->gathered.size, &error);
  client_notify(client, TROUPE_AUDIO, question->id, kept, kept ? path.data : error.message);
  buffer_free(&path);
}

void audio_take_part(TroupeClient *client, PendingQuestion *question, const Packed *part) {
  const Packed *data = packed_get(part, "data");
  int64_t size = packed_int(packed_get(part, "size"));
  if (!data || data->type != MSGPACK_OBJECT_BIN || !data->via.bin.size || size > MAX_AUDIO_BYTES) {
    client_notify(client, TROUPE_AUDIO, question->id, false, "the sound is empty, or larger than 64 MiB");
    return;
  }
  buffer_append(&question->gathered, data->via.bin.ptr, data->via.bin.size);
  if ((int64_t)question->gathered.size >= size) {
    keep(client, question);
    return;
  }
  ask_for_rest(client, question->id, question->audio, question->gathered);
  question->gathered = (Buffer){0};
}
