#include "proto/base/hex.h"
#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"

// A file is measured once, however many lines use it.
typedef struct KnownClip {
  Clip clip;
  const char *fault; // if it has no length
} KnownClip;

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
  KnownClip *known = names_get(&loader->clips_by_path, source->path);
  if (!known) {
    known = ARENA_NEW(&loader->arena, KnownClip);
    // Clients cache sounds from every server under their hash, so it must be hard to forge.
    known->clip =
        (Clip){add_asset(loader, source, SHA256_HEX_LENGTH), sound_length(loader, source, &known->fault)};
    names_put(&loader->clips_by_path, source->path, known);
  }
  if (!known->clip.length)
    report_error(loader, path->place, "`%.200s` %s", path->text, known->fault);
  return known->clip;
}
