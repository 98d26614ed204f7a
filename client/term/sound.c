#include "client/term/sound.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/base/memory.h"

enum { MAX_PLAYER_WORDS = 6 };

// In order of preference. The file follows these words; none may treat it as a playlist.
static const char *const PLAYERS[][MAX_PLAYER_WORDS] = {
    {"paplay"},       {"pw-play"},
    {"sndfile-play"}, {"ffplay", "-nodisp", "-autoexit", "-format_whitelist", "ogg,wav,flac,mp3,aiff"},
    {"play", "-q"},
};

static pid_t spawn_player(const char *const *words, const char *path) {
  const char *arguments[MAX_PLAYER_WORDS + 1] = {0};
  size_t count = 0;
  for (; words[count]; count++)
    arguments[count] = words[count];
  arguments[count] = path;

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK); // to none blocked
  pid_t player;
  int failure = posix_spawnp(&player, words[0], &files, &attributes, (char *const *)arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure ? 0 : player;
}

static void play(AudioPlayer *sound, const char *path) {
  sound_stop(sound);
  for (size_t i = 0; i < LENGTH_OF(PLAYERS) && !sound->player; i++)
    sound->player = spawn_player(PLAYERS[i], path);
}

void sound_on_event(AudioPlayer *sound, TroupeClient *client, const TroupeEvent *event) {
  if (sound->muted)
    return;
  if (event->type == TROUPE_SAY && *troupe_event_string(event, "audio"))
    sound->awaited = troupe_ask_audio(client, troupe_event_string(event, "audio"));
  else if (event->type == TROUPE_AUDIO && event->ok && event->id == sound->awaited)
    play(sound, event->text);
  else if (event->type == TROUPE_SNAPSHOT && troupe_status(client)->replay)
    sound_stop(sound);
}

void sound_reap(AudioPlayer *sound) {
  if (sound->player && waitpid(sound->player, NULL, WNOHANG) != 0)
    sound->player = 0;
}

void sound_stop(AudioPlayer *sound) {
  if (sound->player) {
    kill(sound->player, SIGKILL);
    waitpid(sound->player, NULL, 0);
  }
  sound->player = 0;
  sound->awaited = 0;
}
