#include "client/lib/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/base/file.h"
#include "proto/base/unicode.h"

enum { MAX_SECRET_BYTES = 1024 };

void hex_of(const unsigned char *bytes, size_t size, char *out) {
  for (size_t i = 0; i < size; i++)
    snprintf(out + 2 * i, 3, "%02x", bytes[i]);
}

bool token_make_up(char token[TOKEN_LENGTH + 1], Error *error) {
  unsigned char random[TOKEN_LENGTH / 2];
  if (getentropy(random, sizeof random) != 0)
    return error_set(error, STATUS_FAILED, "cannot get random numbers: %s", strerror(errno));
  hex_of(random, sizeof random, token);
  return true;
}

static bool make_folders_of(char *path, Error *error) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    bool there = mkdir(path, 0700) == 0 || errno == EEXIST ||
                 error_set(error, STATUS_FAILED, "cannot make the folder %s: %s", path, strerror(errno));
    *slash = '/';
    if (!there)
      return false;
  }
  return true;
}

static bool add_base_folder(Buffer *path, const char *variable, const char *under_home, Error *error) {
  const char *base = getenv(variable);
  const char *home = getenv("HOME");
  if (base && *base == '/')
    buffer_format(path, "%s/troupe", base);
  else if (home && *home)
    buffer_format(path, "%s/%s/troupe", home, under_home);
  else
    return error_set(error, STATUS_FAILED, "neither %s nor HOME is set", variable);
  return true;
}

bool audio_path(const char *hash, Buffer *path, Error *error) {
  if (!add_base_folder(path, "XDG_CACHE_HOME", ".cache", error))
    return false;
  buffer_format(path, "/audio/%s", hash);
  return make_folders_of(path->data, error);
}

bool file_create_once(const char *path, const void *data, size_t size, Error *error) {
  Buffer draft = {0};
  buffer_format(&draft, "%s.XXXXXX", path);
  int file = mkostemp(draft.data, O_CLOEXEC);
  errno = file < 0 ? errno : ENOSPC; // what a short write means
  bool made = file >= 0 && write(file, data, size) == (ssize_t)size && fdatasync(file) == 0 &&
              (link(draft.data, path) == 0 || errno == EEXIST);
  if (!made)
    error_set(error, STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
  if (file >= 0) {
    close(file);
    unlink(draft.data);
  }
  buffer_free(&draft);
  return made;
}

static bool make_secret(char *path, Error *error) {
  char secret[TOKEN_LENGTH + 1];
  return make_folders_of(path, error) && token_make_up(secret, error) &&
         file_create_once(path, secret, TOKEN_LENGTH, error);
}

static bool read_secret(Buffer *secret, Error *error) {
  Buffer path = {0};
  bool found = add_base_folder(&path, "XDG_STATE_HOME", ".local/state", error);
  buffer_add(&path, "/secret");
  found = found && (access(path.data, F_OK) == 0 || make_secret(path.data, error)) &&
          file_read(path.data, MAX_SECRET_BYTES, secret, error) &&
          (secret->size >= TOKEN_LENGTH || error_set(error, STATUS_FAILED, "%s is damaged", path.data));
  buffer_free(&path);
  return found;
}

// The port is left out, since a resumed session may get another.
static const char *server_of(const Link *link) {
  bool here = strcmp(link->address, "127.0.0.1") == 0 || strcmp(link->address, "::1") == 0;
  return here ? "localhost" : link->address;
}

bool token_for(const Link *link, const char *name, char token[TOKEN_LENGTH + 1], Error *error) {
  Buffer secret = {0};
  Buffer subject = {0};
  unicode_fold(&subject, server_of(link));
  buffer_add(&subject, " ");
  unicode_fold(&subject, name);
  unsigned char digest[TOKEN_LENGTH / 2];
  bool made =
      read_secret(&secret, error) && (HMAC(EVP_sha256(), secret.data, TOKEN_LENGTH,
                                           (unsigned char *)subject.data, subject.size, digest, NULL) ||
                                      error_set(error, STATUS_FAILED, "OpenSSL has no SHA-256"));
  if (made)
    hex_of(digest, sizeof digest, token);
  buffer_free(&subject);
  buffer_free(&secret);
  return made;
}
