#include <sndfile.h>
#include <stdio.h>

#include "proto/base/hex.h"
#include "server/load/compile/compile.h"

// A source as a file for libsndfile, so that a recording's audio is measured just as a folder's is.
typedef struct AudioCursor {
  const Source *source;
  sf_count_t at;
} AudioCursor;

static sf_count_t cursor_size(void *data) {
  return (sf_count_t)((AudioCursor *)data)->source->size;
}

static sf_count_t cursor_tell(void *data) {
  return ((AudioCursor *)data)->at;
}

static sf_count_t cursor_seek(sf_count_t offset, int whence, void *data) {
  AudioCursor *cursor = data;
  sf_count_t size = cursor_size(data);
  sf_count_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? cursor->at : size;
  cursor->at = base + GREATER(-base, LESSER(offset, size - base));
  return cursor->at;
}

static sf_count_t cursor_read(void *out, sf_count_t count, void *data) {
  AudioCursor *cursor = data;
  count = GREATER(0, LESSER(count, cursor_size(data) - cursor->at));
  memcpy(out, cursor->source->data + cursor->at, (size_t)count);
  cursor->at += count;
  return count;
}

// Rounded up to ticks; 0 if it is not audio.
static Tick measure(const Source *source) {
  SF_VIRTUAL_IO io = {
      .get_filelen = cursor_size, .seek = cursor_seek, .read = cursor_read, .tell = cursor_tell};
  SF_INFO info = {0};
  AudioCursor cursor = {.source = source};
  SNDFILE *file = sf_open_virtual(&io, SFM_READ, &info, &cursor);
  if (!file)
    return 0;
  sf_close(file);
  if (info.frames < 0 || info.frames > INT32_MAX || info.samplerate <= 0)
    return 0;
  return value_saturate(GREATER(1, (info.frames * TICKS_PER_SECOND + info.samplerate - 1) / info.samplerate));
}

Clip read_audio(Loader *loader, const Node *path) {
  if (node_is_blank(path))
    return (Clip){0};
  const char *why;
  const Source *source = find_asset(loader, path->text, path->place.file, &why);
  if (!source) {
    if (why == NO_SUCH_FILE)
      report_warning(loader, path->place, "the audio `%.200s` is missing, so the line is silent", path->text);
    else
      report_error(loader, path->place, "cannot use the audio `%.200s`: %s", path->text, why);
    return (Clip){0};
  }
  Clip *clip = names_get(&loader->clips_by_path, source->path);
  if (!clip) {
    clip = ARENA_NEW(&loader->arena, Clip);
    // Clients cache sounds from every server under their hash, so it must be hard to forge.
    *clip = (Clip){add_asset(loader, source, SHA256_HEX_LENGTH), measure(source)};
    names_put(&loader->clips_by_path, source->path, clip);
  }
  if (!clip->length)
    report_error(loader, path->place, "`%.200s` is not audio that can be read; use Ogg, WAV, FLAC or MP3",
                 path->text);
  return *clip;
}
