// Writes a session to its file. The caller's thread only encodes and queues; threads of the recorder's own
// compress and commit.
#pragma once
#include <stdio.h>

#include "server/record/read/restore.h"
#include "server/session/session.h"

typedef struct Recorder Recorder;

// Adds a session to the file, which is made if it is missing. The session has not ticked yet. Warnings go
// to `log`, which may be NULL, from any thread.
Recorder *recorder_begin(const char *path, const Session *session, Log *log, Error *error);

// The caller frees all three, in this order.
typedef struct Resumed {
  Recorder *recorder;
  Session *session; // at the last stored tick; those who were playing then have not left yet
  World *world;
} Resumed;

// Goes on with a stored session, under its own world or else under the edit's, which it
// takes over even if it fails. What cannot be carried over is written to `log` before the file changes.
bool recorder_resume(const char *path, int64_t number, Edit edit, uint32_t threads, Log *log, Resumed *out,
                     Error *error);

// From now on drops what is older than this many ticks, a keyframe at a time. 0 keeps all.
void recorder_keep(Recorder *recorder, Tick ticks);

// For a session that shares its process: from now on keyframes are spaced by this count of the nanoseconds
// that its ticks have taken, and not by the process's CPU time. The tick's thread reads it.
void recorder_count_time(Recorder *recorder, const uint64_t *nanoseconds);
// Stores what is queued and a last keyframe of the session, which may be NULL, and frees the recorder.
// False if anything that it was given is not on disk.
bool recorder_close(Recorder *recorder, const Session *session, Error *error);

typedef enum TickPart { TICK_PART_CHANGES, TICK_PART_EVENTS, TICK_PARTS } TickPart;

// Does some of the work of recorder_add beforehand, for a tick that has changes. It only reads the session,
// and each part may have a thread of its own.
void recorder_encode(Recorder *recorder, const Session *session, TickPart part);
// Call after every session_tick, with the commands that it was given. A tick with a command or an ack is
// committed at once, any other within a second. Waits only if called again and again while
// recorder_is_behind. False once a write has failed, as on a full disk: nothing more is stored then.
bool recorder_add(Recorder *recorder, const Session *session, const Command *commands, uint32_t count,
                  Error *error);
typedef enum KeyframeProgress { KEYFRAME_NOT_DUE, KEYFRAME_UNDER_WAY, KEYFRAME_SAVED } KeyframeProgress;
// Call between that and the next tick, once the tick's results have been sent. If a keyframe is due, it saves
// one stage of it, so that no pause is long. Any thread may call it, while no other uses the session.
KeyframeProgress recorder_save_if_due(Recorder *recorder, const Session *session);
// Call before that if there is no time to spare. None is begun then, unless it has waited twice as long as
// usual.
void recorder_put_off_keyframe(Recorder *recorder);
// Call after session_reload, with the new session and its losses. The recorder may be NULL.
void recorder_reloaded(Recorder *recorder, const Session *session, const char *losses);

typedef struct RecorderStatus {
  Tick stored;         // all up to this tick is on disk, so its acks may go out
  uint64_t rounds;     // of the writer that have ended; see recorder_hurry
  size_t queued_bytes; // waiting to be compressed or written
  bool failed;         // recorder_add and recorder_close say why
  // Absolute, and valid as long as the recorder. It becomes another string when the file is deleted, moved or
  // replaced: the recorder then goes on in a copy, and says so in its log.
  const char *path;
} RecorderStatus;

// The warning about that, as a format for the old path and the new.
#define RECORDING_MOVED \
  "%s or its -wal or -shm was deleted, moved or replaced. Nothing is lost: the whole recording is now in %s"

RecorderStatus recorder_status(Recorder *recorder);
// So much is waiting for the disk that a host should put off its next tick.
bool recorder_is_behind(Recorder *recorder);
// `notify` is called on the recorder's thread after each commit or hurried round, and when a write fails.
void recorder_on_progress(Recorder *recorder, void (*notify)(void *context), void *context);
// Starts to commit all that was added, though a large keyframe may follow later. That is done when the
// status's `rounds` reaches the number returned.
uint64_t recorder_hurry(Recorder *recorder);
// Waits until all that was added is on disk, keyframes too, in a file that is still at the status's `path`.
bool recorder_flush(Recorder *recorder, Error *error);
// The session's number in its file.
int64_t recorder_session(const Recorder *recorder);

// What a host must remember across restarts, such as who owns a name and who is banned. The file is
// meant to be passed around, so a value is never a secret itself, only the hash of one.
typedef struct SessionMemo {
  const char *topic;
  const char *name;
  const char *value;
} SessionMemo;
typedef LIST(const SessionMemo) SessionMemos;

// Copies it, and commits it at once, before any later tick. A NULL value forgets it. Forks inherit memos.
void recorder_remember(Recorder *recorder, SessionMemo memo);
// Those that the session had when it was resumed. Ask before adding any.
SessionMemos recorder_memos(const Recorder *recorder);
