// How long a sound file plays. Its header usually says so, but one that was written through a pipe cannot.
#include <mpg123.h>
#include <sndfile.h>
#include <stdio.h>

#include "server/load/formats/formats.h"

enum { MPEG_FORMAT = 0x230000 }; // SF_FORMAT_MPEG, which libsndfile has only since 1.1
enum { TAG_SIZE = 4, CHUNK_HEADER = 8, RIFF_HEADER = 12 };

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

// The silence that the encoder added, if its header tells.
static int64_t mpeg_silence(mpg123_handle *decoder, enum mpg123_state which) {
  long frames = 0;
  mpg123_getstate(decoder, which, &frames, NULL);
  return GREATER(frames, 0);
}

// Without a header, libsndfile guesses from the first block's bit rate, and reads no further than that guess.
// This visits each block, and decodes none.
static int64_t count_mpeg_frames(const Source *source) {
  mpg123_handle *decoder = mpg123_new(NULL, NULL);
  if (!decoder)
    return -1;
  mpg123_param(decoder, MPG123_ADD_FLAGS, MPG123_QUIET, 0);
  mpg123_param(decoder, MPG123_REMOVE_FLAGS, MPG123_GAPLESS, 0); // which would skip blocks of that silence
  mpg123_open_feed(decoder);
  mpg123_feed(decoder, (const unsigned char *)source->data, source->size);
  int64_t frames = 0;
  for (int status; (status = mpg123_framebyframe_next(decoder)) == MPG123_OK || status == MPG123_NEW_FORMAT;)
    frames += mpg123_spf(decoder);
  frames -= mpeg_silence(decoder, MPG123_ENC_DELAY) + mpeg_silence(decoder, MPG123_ENC_PADDING);
  mpg123_delete(decoder);
  return frames;
}

// Stops soon after the limit.
static int64_t count_samples(SNDFILE *file, int channels) {
  int samples[4096];
  sf_count_t whole_frames = (sf_count_t)LENGTH_OF(samples) / channels;
  int64_t count = 0;
  for (sf_count_t read;
       count <= MAX_DECODED_SAMPLES && (read = sf_readf_int(file, samples, whole_frames)) > 0;)
    count += read * channels;
  return count;
}

static Tick measure(Loader *loader, const Source *source, const char **why) {
  SF_VIRTUAL_IO io = {
      .get_filelen = cursor_size, .seek = cursor_seek, .read = cursor_read, .tell = cursor_tell};
  SF_INFO info = {0};
  AudioCursor cursor = {.source = source};
  SNDFILE *file = sf_open_virtual(&io, SFM_READ, &info, &cursor);
  *why = "is not audio that can be read; use Ogg, WAV, FLAC or MP3";
  if (!file)
    return 0;
  int64_t samples = 0;
  if ((info.format & SF_FORMAT_TYPEMASK) == MPEG_FORMAT) {
    info.frames = count_mpeg_frames(source);
  } else if (info.frames == SF_COUNT_MAX) {
    samples = count_samples(file, info.channels);
    info.frames = samples / info.channels;
  }
  sf_close(file);
  if (samples > MAX_DECODED_SAMPLES) {
    *why = arena_format(&loader->arena,
                        "does not state its length, and is past the limit of %d samples for such a file",
                        MAX_DECODED_SAMPLES);
    return 0;
  }
  if (info.frames < 0 || info.frames > INT32_MAX || info.samplerate <= 0)
    return 0;
  return value_saturate(GREATER(1, (info.frames * TICKS_PER_SECOND + info.samplerate - 1) / info.samplerate));
}

static uint32_t little_endian(const char *bytes) {
  const uint8_t *byte = (const uint8_t *)bytes;
  return byte[0] | (uint32_t)byte[1] << 8 | (uint32_t)byte[2] << 16 | (uint32_t)byte[3] << 24;
}

// Where a WAV's header gives 0 as the size of its samples; 0 if it does not.
static size_t find_unset_size(const Source *source) {
  if (source->size < RIFF_HEADER || memcmp(source->data, "RIFF", TAG_SIZE) != 0)
    return 0;
  for (uint64_t at = RIFF_HEADER; at + CHUNK_HEADER <= source->size;) {
    uint64_t size = little_endian(source->data + at + TAG_SIZE);
    if (memcmp(source->data + at, "data", TAG_SIZE) == 0)
      return size ? 0 : at + TAG_SIZE;
    at += CHUNK_HEADER + size + size % 2;
  }
  return 0;
}

// libsndfile believes a size of 0, but takes the greatest size to mean the rest of the file.
Tick sound_length(Loader *loader, const Source *source, const char **why) {
  size_t unset = find_unset_size(source);
  if (!unset)
    return measure(loader, source, why);
  Buffer mended = {0};
  buffer_append(&mended, source->data, source->size);
  memset(mended.data + unset, 0xFF, sizeof(uint32_t));
  Tick length = measure(loader, &(Source){.data = mended.data, .size = mended.size}, why);
  buffer_free(&mended);
  return length;
}
