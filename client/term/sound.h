// Plays the audio of dialogue through whichever player the system has.
#pragma once
#include <sys/types.h>
#include <troupe/client.h>

typedef struct AudioPlayer {
  bool muted;
  int64_t awaited; // the request for the latest line's audio
  pid_t player;    // or 0
} AudioPlayer;

void sound_on_event(AudioPlayer *sound, TroupeClient *client, const TroupeEvent *event);
// Call when a child process has ended.
void sound_reap(AudioPlayer *sound);
void sound_stop(AudioPlayer *sound);
