// Drives the NPCs of smithy.yaml as a game engine would: Troupe says what each does next, the engine
// plays that out frame by frame, and reports how it went.
//
//   troupe serve examples/engine
//   example-engine HOST_LINK
#include <stdio.h>
#include <string.h>
#include <troupe/client.h>

#ifdef _WIN32
#include <windows.h>
#define SLEEP(milliseconds) Sleep(milliseconds)
#else
#include <poll.h>
#define SLEEP(milliseconds) poll(NULL, 0, milliseconds)
#endif

enum { FRAME_MS = 16, ANIMATION_FRAMES = 10, MAX_ANIMATIONS = 16 };

typedef struct Animation {
  int64_t step; // 0 if this one is free
  int frames_left;
  bool succeeds;
} Animation;

typedef struct Game {
  TroupeClient *host;   // the engine itself
  TroupeClient *player; // the person in front of it
  Animation animations[MAX_ANIMATIONS];
  bool door_jammed; // only the engine's physics knows this
  bool ordered;
  bool over;
} Game;

static Animation *animation_of(Game *game, int64_t step) {
  for (int i = 0; i < MAX_ANIMATIONS; i++)
    if (game->animations[i].step == step)
      return &game->animations[i];
  return NULL;
}

static void start_animation(Game *game, const TroupeEvent *start) {
  Animation *animation = animation_of(game, 0);
  if (!animation || animation_of(game, start->id)) // after a lost connection, a step may be told again
    return;
  const char *to = troupe_event_string(start, "with.to");
  printf("%s: %s %s\n", start->actor, troupe_event_string(start, "action"), to);
  bool jams = game->door_jammed && strcmp(to, "mine") == 0;
  game->door_jammed &= !jams;
  *animation = (Animation){start->id, ANIMATION_FRAMES, !jams};
}

static void animate(Game *game) {
  for (Animation *animation = game->animations; animation < game->animations + MAX_ANIMATIONS; animation++)
    if (animation->step && animation->frames_left-- == 0)
      troupe_finish_step(game->host, animation->step, animation->succeeds);
}

// Troupe also ends a step by itself, when it times out or a more urgent goal comes.
static void end_animation(Game *game, const TroupeEvent *finish) {
  Animation *animation = animation_of(game, finish->id);
  if (animation)
    *animation = (Animation){0};
  if (strcmp(finish->name, "done") != 0)
    printf("%s: that did not work\n", finish->actor);
}

static void show_changes(TroupeClient *host) {
  TroupeChange change;
  TroupeInfo info;
  for (size_t i = 0; troupe_change(host, i, &change); i++)
    if (strcmp(change.field, "swords") == 0 && troupe_info(host, change.entity, &info))
      printf("%s has %d swords\n", info.title, change.after.number);
}

static void poll_host(Game *game) {
  for (const TroupeEvent *event; (event = troupe_poll(game->host));)
    if (event->type == TROUPE_JOINED)
      troupe_command(game->host, "set forge.lit = true");
    else if (event->type == TROUPE_START && event->id)
      start_animation(game, event);
    else if (event->type == TROUPE_FINISH && event->id)
      end_animation(game, event);
    else if (event->type == TROUPE_DELTA)
      show_changes(game->host);
    else if (!event->ok)
      fprintf(stderr, "host: %s\n", event->text);
}

static void poll_player(Game *game) {
  for (const TroupeEvent *event; (event = troupe_poll(game->player));)
    if (event->type == TROUPE_SAY) {
      printf("%s says: %s\n", event->actor_title, event->text);
      game->over = true;
    } else if (!event->ok) {
      fprintf(stderr, "player: %s\n", event->text);
    }
  TroupeEntity smith = troupe_find(game->player, "brom");
  if (!game->ordered && troupe_get(game->player, smith, "swords").number > 0) {
    troupe_do(game->player, "buy", &(TroupeParameter){.name = "seller", .text = "brom"}, 1);
    game->ordered = true;
  }
}

static bool is_offline(const TroupeClient *client) {
  return troupe_status(client)->connection == TROUPE_OFFLINE;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("Usage: example-engine HOST_LINK\n", stderr);
    return 2;
  }
  Game game = {
      .host = troupe_connect(&(TroupeOptions){.link = argv[1]}),
      .player = troupe_connect(&(TroupeOptions){.link = argv[1], .name = "ann"}),
      .door_jammed = true,
  };
  do {
    poll_host(&game);
    poll_player(&game);
    animate(&game);
    SLEEP(FRAME_MS); // a real game draws here
  } while (!game.over && !is_offline(game.host) && !is_offline(game.player));
  troupe_close(game.player);
  troupe_close(game.host);
  return game.over ? 0 : 1;
}
