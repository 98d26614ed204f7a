// Runs fort.yaml inside the game's own process: Troupe says where the guard marches, the game moves her frame
// by frame and feeds her position back, and a player hears what she says. On the way it saves and loads.
//
//   example-embedded examples/embedded
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <troupe/host.h>

static const float FRAME_SECONDS = 1.0F / 60;
static const float TILES_PER_SECOND = 3;

typedef struct Game {
  TroupeClient *host;
  TroupeClient *player;
  TroupeFieldId pos;
  TroupeEntity guard;
  TroupeVector position;
  TroupeVector target;
  int64_t step; // 0 while she stands
  bool bridge_is_up;
  bool over;
} Game;

static void begin_march(Game *game, const TroupeEvent *start) {
  const char *to = troupe_event_string(start, "with.to");
  if (game->bridge_is_up && strcmp(to, "tower") == 0) {
    troupe_fail_step(game->host, start->id, "the bridge is up");
    return;
  }
  printf("%s marches to the %s\n", start->actor_title, to);
  TroupeEntity post = troupe_find(game->host, to);
  troupe_get_positions(game->host, game->pos, &post, &game->target, 1);
  game->step = start->id;
}

static void move_guard(Game *game) {
  if (!game->step)
    return;
  float dx = game->target.x - game->position.x;
  float dy = game->target.y - game->position.y;
  float share = fminf(1, TILES_PER_SECOND * FRAME_SECONDS / hypotf(dx, dy));
  game->position.x += dx * share;
  game->position.y += dy * share;
  troupe_set_positions(game->host, game->pos, &game->guard, &game->position, 1);
  if (share == 1) {
    troupe_finish_step(game->host, game->step, true);
    game->step = 0;
  }
}

static void find_guard(Game *game) {
  game->guard = troupe_find(game->host, "hild");
  troupe_get_positions(game->host, game->pos, &game->guard, &game->position, 1);
  game->step = 0;
}

static void handle(Game *game, const TroupeEvent *event) {
  if (event->type == TROUPE_JOINED || event->type == TROUPE_LOADED) {
    find_guard(game);
  } else if (event->type == TROUPE_START && event->id) {
    begin_march(game, event);
  } else if (strcmp(event->name, "stuck") == 0) {
    printf("%s is stuck: %s\n", event->actor_title, troupe_event_string(event, "reason"));
    game->bridge_is_up = false;
    troupe_save(game->host);
  } else if (event->type == TROUPE_SAVED) {
    size_t size;
    const void *bytes = troupe_event_bytes(event, &size); // a real game puts these in its save slot
    troupe_load(game->host, bytes, size, false);
    puts("Saved and loaded.");
  } else if (!event->ok || strcmp(event->name, "warning") == 0) {
    fprintf(stderr, "%s\n", event->text);
  }
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("Usage: example-embedded WORLD\n", stderr);
    return 2;
  }
  Game game = {.host = troupe_host(&(TroupeHostOptions){.world = argv[1]}), .bridge_is_up = true};
  game.player = troupe_join(game.host, &(TroupeOptions){.name = "ann"});
  game.pos = troupe_field_id(game.host, "pos");
  while (!game.over && troupe_status(game.host)->connection != TROUPE_OFFLINE) {
    move_guard(&game);
    troupe_advance(game.host, FRAME_SECONDS);
    for (const TroupeEvent *event; (event = troupe_poll(game.host));)
      handle(&game, event);
    for (const TroupeEvent *event; (event = troupe_poll(game.player));) {
      if (event->type == TROUPE_SAY) {
        printf("%s says: %s\n", event->actor_title, event->text);
        game.over = true;
      }
    }
  }
  troupe_close(game.player);
  troupe_close(game.host);
  return game.over ? 0 : 1;
}
