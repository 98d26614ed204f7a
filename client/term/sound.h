// Plays the audio of dialogue through whichever player the system has.
#pragma once
#include <sys/types.h>
#include <troupe/client.h>

typedef struct Sound {
  bool muted;
  int64_t awaited; // the request for the latest line's audio
  pid_t player;    // or 0
} Sound;

void sound_hear(Sound *sound, TroupeClient *client, const TroupeEvent *event);
// Call when a child process has ended.
void sound_reap(Sound *sound);
void sound_stop(Sound *sound);
