// A game with a locale of its own, which hosts the world "мир 世界", records it, and has a friend join.
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <troupe/host.h>

enum { MOST_FRAMES = 20000 };

static bool is_starved; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

static void *reallocate(void *context, void *memory, size_t size) {
  (void)context;
  if (!size)
    free(memory);
  return size && !is_starved ? realloc(memory, size) : NULL;
}

static const TroupeEvent *await(TroupeClient *host, TroupeClient *client, TroupeEventType type) {
  for (int frame = 0; frame < MOST_FRAMES; frame++) {
    troupe_advance(host, 0.01);
    for (const TroupeEvent *event; (event = troupe_wait(client, 1));)
      if (event->type == type)
        return event;
  }
  fprintf(stderr, "no event of type %d: %s\n", type, troupe_status(client)->problem);
  exit(1);
}

int main(void) {
  setlocale(LC_ALL, "German");
  troupe_set_hooks(&(TroupeHooks){.reallocate = reallocate});
  TroupeClient *host = troupe_host(&(TroupeHostOptions){
      .world = "мир 世界", .recording = "игра.db", .listen = "127.0.0.1:0", .threads = 2});
  TroupeClient *friend =
      troupe_connect(&(TroupeOptions){.link = troupe_link(host, TROUPE_PLAYER, false), .name = "Änn"});
  await(host, friend, TROUPE_JOINED);
  troupe_command(host, "set world.heat += 0.25");
  await(host, host, TROUPE_ACK);
  troupe_save(host);
  size_t size;
  const void *save = troupe_event_bytes(await(host, host, TROUPE_SAVED), &size);
  troupe_load(host, save, size, false);
  await(host, friend, TROUPE_LOADED);
  printf("%d hundredths, point %s\n", (int)(100 * troupe_get(host, TROUPE_WORLD, "heat").real),
         localeconv()->decimal_point);
  troupe_close(friend);
  troupe_close(host);

  host = troupe_host(&(TroupeHostOptions){.world = "мир 世界"});
  is_starved = true;
  troupe_command(host, "set world.heat += 1");
  puts(await(host, host, TROUPE_ENDED)->text);
  return 0;
}
