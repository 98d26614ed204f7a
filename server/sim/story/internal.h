// What the story's files share.
//
// Whatever happens follows from the state and from what story_save keeps. Suspects and wake-ups only say
// where it is worth looking, and looking anywhere else changes nothing. That is why a restored session
// simply looks at everything once.
#pragma once
#include "server/sim/story.h"
#include "server/sim/story/notes.h"
#include "server/sim/story/thresholds.h"

enum { SILENCE_TICKS = 30 * TICKS_PER_SECOND, NEVER = INT32_MAX, WORD_BITS = 64 };

// How far a dialogue has come.
typedef enum Beat {
  BEAT_QUEUED,   // `before` has not run
  BEAT_LEAD_IN,  // in a line's `pre_delay`
  BEAT_SPEAKING, // in a line, or its `post_delay`
  BEAT_UNTIL,    // after a line, waiting for its `until`
  BEAT_CHOOSING,
  BEAT_COUNT,
} Beat;

// What has become of the step whose start a dialogue answers.
typedef enum Occasion { OCCASION_NONE, OCCASION_RUNNING, OCCASION_OVER, OCCASION_COUNT } Occasion;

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

// What the story knows of one entity.
typedef struct Mind {
  Notes notes;
  Plays plays;        // of which it is `self`, in the order of their turns
  Play *engaged;      // whose cast it is in
  Play *offer;        // whose choices this player has
  bool offer_is_void; // an edit has taken it away, and the player is yet to be told
  Entity partner;
  Tick silent_at;   // when this player's conversation ends, unless something is said
  Tick hears_until; // this player is being spoken to until the story has reached this tick
} Mind;

typedef struct Dossier {
  Mind *mind;        // NULL until needed
  uint64_t truths[]; // the bit of each `when` that held when last looked at
} Dossier;

// A reaction to something that happened, waiting for the story's phase.
typedef struct Prompt {
  Firing firing; // with the parameters that the cue gives
  bool first;    // of those for one entity and event
  bool checked;  // every parameter has its value, and `when` held
} Prompt;
typedef ARRAY(Prompt) Prompts;

struct Story {
  Suspects suspects;
  Entities newcomers; // to be looked at whole
  Prompts prompts;
  Plays orphans; // whose `self` has been removed
  Thresholds thresholds;
  Reactions reactions;
  ARRAY(Dossier *) dossiers; // by slot; NULL until needed
  Value turns;
  Tick tick;       // at which the story last advanced
  uint32_t rounds; // of rules, in this tick
  Tick runaway;    // 1 + the last tick at which rules were cut short

  // Scratch.
  Firings edges;     // each `when` that has turned true and each `every` that is due, in order
  Suspects turned;   // the reactions that have edges
  Suspects watchers; // suspects that are not indexed
  Firings bindings;  // the edges of reactions that have no bit
  Numbers still_held;
  Numbers spare;
  Sleepers woken;
  Reads reads;
  Plays due;
  Plays ready;
  Entities audience;
  Buffer text;
};

// Those of INBOX_DIALOGUE have no tags: an entity's dialogues and conversation are reviewed together.
enum { CHANNEL_ENGAGEMENT = CHANNEL_STORY, CHANNEL_PARTNER };

static inline Tick ticks_after(Tick tick, Tick ticks) {
  return value_saturate((int64_t)tick + ticks);
}

// story.c
Dossier *dossier_to_change(Story *story, const Record *record);
// A blank one if the entity has none, or is gone.
const Mind *mind_of(const Sim *sim, Entity entity);
// The entity must exist.
Mind *mind_to_change(Sim *sim, Entity entity);

// firing.c
// 0 if it is not cooling down.
Tick firing_cools_until(const Sim *sim, const Firing *firing);
// Has a `when` looked at by then. One with parameters may be looked at sooner, and must then ask again.
void firing_wake_when_cool(Sim *sim, Entity self, const Reaction *reaction, Tick until);
// Whether `once`, the cooldown and the queue let it fire.
bool firing_is_allowed(const Sim *sim, const Firing *firing);
// Queues a dialogue, and returns its play; or carries out a rule.
Play *firing_fire(Sim *sim, const Firing *firing);

// edges.c
// Looks at the suspects, and fills `edges`.
void edges_find(Sim *sim);
// Whether `when` is true, and the cooldown has passed.
bool edges_holds(const Sim *sim, const Firing *firing, Reads *reads);
// Sets what the next look takes its `when` to have been.
void edges_remember(Sim *sim, const Firing *firing, bool is_true);
bool edges_bit(const Story *story, const Record *record, const Reaction *reaction);
// After an edit, no `every` waits longer than its new interval.
void edges_shorten_intervals(Sim *sim);

// rounds.c
// Fires the edges, and those that they bring about, until there are none.
void rounds_run(Sim *sim);
// Takes each `when` that holds, and is not `once`, to have fired already.
void rounds_assume_fired(Sim *sim);

// cues.c
void cues_answer(Sim *sim);
// Returns whether anything might answer.
bool cues_add(Sim *sim, Cue cue, const Action *action, Entity self, const Value *given);
// Likewise for all who see the actor now. `step` is NULL for joining and leaving.
void cues_add_for_onlookers(Sim *sim, Cue cue, Entity actor, const Step *step);

// queue.c
Play *queue_add(Sim *sim, const Firing *firing);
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

// summons.c
// Fires a choice's `then`, if it may fire.
void summons_sequel(Sim *sim, const Dialogue *sequel, const Firing *earlier, Entity chooser);

// conversations.c
void conversation_report_no_answer(Sim *sim, Entity player, Entity other);
void conversation_keep_alive(Sim *sim, Entity entity, Tick from_now);
// Whether this player's conversation has fallen silent, or the two have lost sight of each other.
bool conversation_is_over(Sim *sim, Entity player, Reads *reads);
