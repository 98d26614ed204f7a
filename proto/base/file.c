// Without a loop or a callback, libuv does the work at once.
#include "proto/base/file.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

enum { MOST_WRITTEN_AT_ONCE = 1 << 30 };

// Frees the request, and passes its call's result on.
static int finished(uv_fs_t *request, int result) {
  uv_fs_req_cleanup(request);
  return result;
}

int file_open(const char *path, int flags, int permissions) {
  uv_fs_t request;
  return finished(&request, uv_fs_open(NULL, &request, path, flags, permissions, NULL));
}

int file_close(int file) {
  uv_fs_t request;
  return finished(&request, uv_fs_close(NULL, &request, file, NULL));
}

int file_set_permissions(const char *path, int permissions) {
  uv_fs_t request;
  return finished(&request, uv_fs_chmod(NULL, &request, path, permissions, NULL));
}

int file_rename(const char *from, const char *to) {
  uv_fs_t request;
  return finished(&request, uv_fs_rename(NULL, &request, from, to, NULL));
}

void file_remove(const char *path) {
  uv_fs_t request;
  finished(&request, uv_fs_unlink(NULL, &request, path, NULL));
}

bool file_is_writable(const char *path) {
  uv_fs_t request;
  return finished(&request, uv_fs_access(NULL, &request, path, W_OK, NULL)) == 0;
}

// Stops once it is past the limit.
static int read_all(int file, size_t limit, Buffer *out) {
  char chunk[16384];
  uv_buf_t room = uv_buf_init(chunk, sizeof chunk);
  for (size_t start = out->size; out->size - start <= limit;) {
    uv_fs_t request;
    int size = finished(&request, uv_fs_read(NULL, &request, file, &room, 1, -1, NULL));
    if (size <= 0)
      return size;
    buffer_append(out, chunk, (size_t)size);
  }
  return 0;
}

bool file_read(const char *path, size_t limit, Buffer *out, Error *error) {
  size_t start = out->size;
  int file = file_open(path, UV_FS_O_RDONLY, 0);
  int failure = file < 0 ? file : read_all(file, limit, out);
  if (file >= 0)
    file_close(file);
  if (failure)
    return error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, failure_text(failure));
  return out->size - start <= limit ||
         error_set(error, STATUS_BAD_INPUT, "%s is larger than the limit of %zu bytes", path, limit);
}

static int write_all(int file, const char *data, size_t size) {
  for (const char *end = size ? data + size : data; data != end;) {
    uv_fs_t request;
    uv_buf_t rest = uv_buf_init((char *)data, (unsigned)LESSER(end - data, MOST_WRITTEN_AT_ONCE));
    int written = finished(&request, uv_fs_write(NULL, &request, file, &rest, 1, -1, NULL));
    if (written < 0)
      return written;
    data += written;
  }
  return 0;
}

static int write_and_close(int file, const void *data, size_t size, bool syncs) {
  uv_fs_t request;
  int failure = write_all(file, data, size);
  if (!failure && syncs)
    failure = finished(&request, uv_fs_fdatasync(NULL, &request, file, NULL));
  int closing = file_close(file);
  return failure ? failure : closing;
}

static bool check_written(const char *path, int failure, Error *error) {
  return !failure || error_set(error, STATUS_FAILED, "cannot write %s: %s", path, failure_text(failure));
}

bool file_write(const char *path, const void *data, size_t size, Error *error) {
  if (strcmp(path, "-") == 0)
    return (fwrite(data, 1, size, stdout) == size && fflush(stdout) == 0) ||
           error_set(error, STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
  int file = file_open(path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_TRUNC, 0666);
  return check_written(path, file < 0 ? file : write_and_close(file, data, size, false), error);
}

static int link_unless_there(const char *from, const char *to) {
  uv_fs_t request;
  int failure = finished(&request, uv_fs_link(NULL, &request, from, to, NULL));
  return failure == UV_EEXIST ? 0 : failure;
}

static bool write_by_draft(const char *path, const void *data, size_t size,
                           int (*publish)(const char *draft, const char *path), Error *error) {
  Buffer pattern = {0};
  buffer_format(&pattern, "%s.XXXXXX", path);
  uv_fs_t draft;
  int file = uv_fs_mkstemp(NULL, &draft, pattern.data, NULL);
  int failure = file < 0 ? file : write_and_close(file, data, size, true);
  if (!failure)
    failure = publish(draft.path, path);
  if (file >= 0)
    file_remove(draft.path);
  uv_fs_req_cleanup(&draft);
  buffer_free(&pattern);
  return check_written(path, failure, error);
}

bool file_create_once(const char *path, const void *data, size_t size, Error *error) {
  return write_by_draft(path, data, size, link_unless_there, error);
}

bool file_replace_privately(const char *path, const void *data, size_t size, Error *error) {
  return write_by_draft(path, data, size, file_rename, error);
}

static FileType type_of(uint64_t mode) {
  if ((mode & S_IFMT) == S_IFREG)
    return ORDINARY_FILE;
  return (mode & S_IFMT) == S_IFDIR ? FOLDER_FILE : SPECIAL_FILE;
}

static FileStatus status_from(uv_fs_t *request, int failure) {
  if (finished(request, failure))
    return (FileStatus){NO_FILE, .failure = failure};
  const uv_stat_t *found = &request->statbuf;
  return (FileStatus){
      .type = type_of(found->st_mode),
      .permissions = (int)(found->st_mode & 0777),
      .size = (int64_t)found->st_size,
      .modified = (uint64_t)found->st_mtim.tv_sec * 1000000000 + (uint64_t)found->st_mtim.tv_nsec,
      .device = found->st_dev,
      .inode = found->st_ino,
  };
}

FileStatus file_status(const char *path) {
  uv_fs_t request;
  return status_from(&request, uv_fs_stat(NULL, &request, path, NULL));
}

FileStatus link_status(const char *path) {
  uv_fs_t request;
  return status_from(&request, uv_fs_lstat(NULL, &request, path, NULL));
}

bool files_are_same(FileStatus a, FileStatus b) {
  return a.type != NO_FILE && a.type == b.type && a.device == b.device && a.inode == b.inode;
}

static bool take_path(uv_fs_t *request, int failure, Buffer *out) {
  if (!failure)
    buffer_add(out, request->ptr);
  return finished(request, failure) == 0;
}

bool file_real_path(const char *path, Buffer *out) {
  uv_fs_t request;
  return take_path(&request, uv_fs_realpath(NULL, &request, path, NULL), out);
}

bool file_read_link(const char *path, Buffer *out) {
  uv_fs_t request;
  return take_path(&request, uv_fs_readlink(NULL, &request, path, NULL), out);
}

bool is_path_separator(char letter) {
  return letter && strchr(PATH_SEPARATORS, letter);
}

const char *path_name(const char *path) {
  const char *name = path + strlen(path);
  while (name > path && !is_path_separator(name[-1]))
    name--;
  return name;
}
