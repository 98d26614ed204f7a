#include "server/cli/host_key.h"

#include "proto/base/file.h"
#include "server/net/transport/credentials.h"

#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MAX_FILE_BYTES = 4096 };

// NULL unless the text is one key, perhaps with blanks around it.
static const char *find_key(const Buffer *text, Arena *arena) {
  const char *start = buffer_string(text);
  if (strncmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    start += strlen(BYTE_ORDER_MARK);
  start += strspn(start, BLANKS);
  size_t length = strspn(start, KEY_CHARACTERS);
  const char *end = start + length + strspn(start + length, BLANKS);
  bool is_key = length >= KEY_LENGTH && length <= MAX_KEY_LENGTH && end == text->data + text->size;
  return is_key ? arena_substring(arena, start, length) : NULL;
}

bool option_host_key(const Invocation *invocation, Arena *arena, const char **key, Error *error) {
  const char *path = option_text(invocation, "host-key-file", NULL);
  if (!path)
    return true;
  Buffer text = {0};
  bool was_read = file_read(path, MAX_FILE_BYTES, &text, error);
  *key = was_read ? find_key(&text, arena) : NULL;
  buffer_free(&text);
  if (was_read && !*key)
    error_set(error, STATUS_BAD_INPUT,
              "%s: a host's key has %d to %d letters, digits, `-`, `_` or `.`; make one with `openssl rand "
              "-hex 16`",
              path, KEY_LENGTH, MAX_KEY_LENGTH);
  return *key != NULL;
}
