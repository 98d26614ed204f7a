// The files that clients may fetch: sounds, images and the map's art. Each is known by a hash of its bytes,
// so only a client that has been told of one can ask for it, and its file name gives nothing away.
#include "proto/base/hex.h"
#include "server/load/compile/compile.h"

const char *add_asset(Loader *loader, const Source *source, size_t digits) {
  char hex[SHA256_HEX_LENGTH + 1];
  sha256_hex(source->data, source->size, hex);
  const char *hash = arena_substring(&loader->world->arena, hex, digits);
  if (!names_get(&loader->asset_hashes, hash))
    ARRAY_PUSH(loader->assets, (Asset){hash, source});
  names_put(&loader->asset_hashes, hash, hash);
  return hash;
}
