// Files, through libuv, so that a path is UTF-8 on every system. A failure is one of libuv's negative codes,
// and 0 is none.
#pragma once
#include "proto/base/buffer.h"
#include "proto/base/error.h"
#include "proto/base/platform/files.h"

// Appends the file, refusing one of more than `limit` bytes.
bool file_read(const char *path, size_t limit, Buffer *out, Error *error);
// The path "-" is standard output.
bool file_write(const char *path, const void *data, size_t size, Error *error);
// These make a file for this user alone, which appears whole or not at all. The first keeps one that is
// there.
bool file_create_once(const char *path, const void *data, size_t size, Error *error);
bool file_replace_privately(const char *path, const void *data, size_t size, Error *error);

typedef enum FileType { NO_FILE, ORDINARY_FILE, FOLDER_FILE, SPECIAL_FILE } FileType;

typedef struct FileStatus {
  FileType type;
  int failure; // why there is none
  int permissions;
  int64_t size;
  uint64_t modified; // in nanoseconds
  uint64_t device;
  uint64_t inode;
} FileStatus;

FileStatus file_status(const char *path);
// Of a symbolic link itself, and not of what it leads to.
FileStatus link_status(const char *path);
bool files_are_same(FileStatus a, FileStatus b);
bool file_is_writable(const char *path);

// These append a path, or fail: the absolute one without links, and the one that a symbolic link holds.
bool file_real_path(const char *path, Buffer *out);
bool file_read_link(const char *path, Buffer *out);
// What follows the last separator.
const char *path_name(const char *path);
bool is_path_separator(char letter);

// Takes UV_FS_O_* flags, and returns a descriptor or a failure.
int file_open(const char *path, int flags, int permissions);
int file_close(int file);
int file_set_permissions(const char *path, int permissions);
// Replaces a file that is there.
int file_rename(const char *from, const char *to);
void file_remove(const char *path);
