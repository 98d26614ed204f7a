// What the files that play dialogues share.
#pragma once

#include "server/actions/actions.h"
#include "server/dialogue/dialogue.h"
#include "server/triggers/triggers.h"

enum { SILENCE_TICKS = 30 * TICKS_PER_SECOND, NEVER = INT32_MAX };

// How far a dialogue has come.
typedef enum Beat {
  BEAT_QUEUED,   // `before` has not run
  BEAT_LEAD_IN,  // in a line's `pre_delay`
  BEAT_SPEAKING, // in a line, or its `post_delay`
  BEAT_UNTIL,    // after a line, waiting for its `until`
  BEAT_CHOOSING,
} Beat;

// What has become of the step whose start a dialogue answers.
typedef enum Occasion { OCCASION_NONE, OCCASION_RUNNING, OCCASION_OVER } Occasion;

typedef ARRAY(uint32_t) ChoiceIndexes;

// One performance of a dialogue, from firing to `after`.
typedef struct Play {
  Firing firing;
  Entity listener;  // whom it names, if anyone
  Entity addressee; // the player whose `talk` it answers, if any
  Value priority;
  Value turn;   // counts the dialogues queued
  bool follows; // it is a choice's `then`, and so goes first
  Occasion occasion;
  Tick first_chance; // the tick at which the queue first looked at it, or NEVER

  Beat beat;
  uint32_t line;
  Tick span;   // of this beat
  Tick began;  // this beat, or while it is off stage how much of the beat had passed
  Tick spread; // translations that begin earlier than this in the beat have been said
  bool until_met;
  Entities cast; // those whom it keeps from other dialogues; empty while it is off stage

  Entity chooser;
  ChoiceIndexes offered;
  bool dismissed; // its choices were walked away from
} Play;
typedef ARRAY(Play *) Plays;

// An entity that takes part in dialogue: an NPC, or a player.
typedef struct Speaker {
  Plays plays;        // of which it is `self`, in the order of their turns
  Play *engaged;      // whose cast it is in
  Play *offer;        // whose choices this player has
  bool offer_is_void; // an edit has taken it away, and the player is yet to be told
  Entity partner;
  Tick silent_at;   // when this player's conversation ends, unless something is said
  Tick hears_until; // this player is being spoken to until dialogue_advance has reached this tick
} Speaker;

struct Dialogues {
  ARRAY(Speaker *) speakers; // by slot, as far as any has been needed
  Plays orphans;             // whose `self` has been removed
  Value turns;
  Tick tick; // of the last dialogue_advance

  // Scratch.
  Sleepers woken;
  Reads reads;
  Plays due;
  Plays ready;
  Entities audience;
  Buffer text;
};

// Sleepers in INBOX_DIALOGUE have no tags: an entity's dialogues and conversation are reviewed together.
enum { CHANNEL_ENGAGEMENT = CHANNEL_DIALOGUE, CHANNEL_PARTNER };

// dialogue.c
// A blank one if the entity has none, or is gone.
const Speaker *speaker_state(const Sim *sim, Entity entity);
// The entity must exist.
Speaker *speaker_to_change(Sim *sim, Entity entity);

// queue.c
bool queue_has_room(const Sim *sim, const Firing *firing);
// Returns its turn.
Value queue_add(Sim *sim, const Firing *firing);
// The play that was last queued for this speaker, who must have one.
Play *queue_last(const Sim *sim, Entity speaker);
// Moves on the dialogues whose time has come, or else starts those that can. False if none did anything.
bool queue_advance(Sim *sim);
void queue_wake(Sim *sim, Entity entity);
int queue_compare(const Play *a, const Play *b);
// Who keeps it from going on stage, by being away or in another dialogue; else NONE.
Entity queue_obstacle(const Sim *sim, const Play *play, Reads *reads);

// plays.c
// Appends who would be in its cast.
void play_find_cast(const Sim *sim, const Play *play, Reads *reads, Entities *out);
void play_engage(Sim *sim, Play *play, Entity member);
void play_release(Sim *sim, Play *play);
void play_take_stage(Sim *sim, Play *play);
void play_leave_stage(Sim *sim, Play *play);
// Goes through the beats that are over.
void play_go_on(Sim *sim, Play *play);
// Runs `after` if `before` has run, and frees the play.
void play_close(Sim *sim, Play *play, bool finished);
void play_free(Play *play);

static inline const Dialogue *play_dialogue(const Play *play) {
  return play->firing.reaction->dialogue;
}

static inline const Line *play_line(const Play *play) {
  return &play_dialogue(play)->lines[0].items[play->line];
}

static inline bool play_is_on_stage(const Play *play) {
  return play->cast.count;
}

static inline Tick play_beat_ends(const Play *play) {
  return ticks_after(play->began, play->span);
}

// lines.c
// Says the play's line, and returns how long that takes.
Tick lines_say(Sim *sim, Play *play);
// Says those lines of spread translations that begin up to `elapsed` ticks into the line that is being
// spoken. Returns when the next one does, or the beat's span.
Tick lines_spread(Sim *sim, Play *play, Tick elapsed);
// Tells those who hear the play that they are being spoken to for this long.
void lines_hold_attention(Sim *sim, const Play *play, Tick ticks);

// bookmarks.c
// What the lines from the play's own onwards say, so that its place can be found after an edit.
void bookmark_save(Buffer *out, const Play *play);
void bookmark_find(Play *play, const Packed *bookmark);

// choices.c
// Whether what is on offer, or who waits for the answer, has to change.
bool choices_are_stale(const Sim *sim, const Play *play, Reads *reads);
// Brings the offer up to date, or ends the play.
void choices_refresh(Sim *sim, Play *play);
void choices_send(Sim *sim, const Play *play);
void choices_withdraw(Sim *sim, Play *play);
void choices_withdraw_void(Sim *sim, Entity player);

// forced_starts.c
// Fires a choice's `then`, if it may fire.
void start_sequel(Sim *sim, const Dialogue *sequel, const Firing *earlier, Entity chooser);

// conversations.c
void conversation_report_no_answer(Sim *sim, Entity player, Entity other);
void conversation_keep_alive(Sim *sim, Entity entity, Tick from_now);
// Whether this player's conversation has fallen silent, or the two have lost sight of each other.
bool conversation_is_over(Sim *sim, Entity player, Reads *reads);
