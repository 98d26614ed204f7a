// What the files that play dialogues share.
#pragma once

#include "server/actions/actions.h"
#include "server/dialogue/dialogue.h"
#include "server/triggers/triggers.h"
#include "server/world/markup.h"

enum { NEVER = INT32_MAX, MAX_CALL_DEPTH = 256, TRAIL_LENGTH = 8, NO_CHOICE = INT32_MAX };

// What a dialogue is doing at its instruction. Saved games depend on the numbers of all enums here.
typedef enum Beat {
  BEAT_QUEUED,   // `before` has not run
  BEAT_LEAD_IN,  // in a line's `pre_delay`
  BEAT_SPEAKING, // in a line, or its `post_delay`
  BEAT_UNTIL,    // after a line, waiting for its `until`
  BEAT_CHOOSING,
  BEAT_RUNNING, // about to carry it out
  BEAT_WAITING, // in `<<wait>>`
  BEAT_READING, // after a line, waiting for `next`
} Beat;

// Why a dialogue is cut off.
typedef enum Cut {
  CUT_NONE,
  CUT_DECLINED,
  CUT_CONVERSATION,
  CUT_WHILE,
  CUT_STEP,
  CUT_INTERRUPTED,
  CUT_ERROR,
  CUT_REMOVED
} Cut;

// Whether a dialogue that is cut off has done something that must be neither repeated nor left half done.
typedef enum Stake {
  STAKE_NONE,
  STAKE_UNTIL_OFFER,  // it is settled by coming to the next choices
  STAKE_UNTIL_JUMP,   // by leaving the node, and then coming to choices
  STAKE_UNTIL_RETURN, // by coming back to choices that were answered before it
} Stake;

// What is known of a dialogue's `when` since it fired.
typedef enum Guard { GUARD_FALSE, GUARD_HOLDS, GUARD_UNDONE /* by a playing of this dialogue */ } Guard;

// What has become of the step whose start a dialogue answers.
typedef enum Occasion { OCCASION_NONE, OCCASION_RUNNING, OCCASION_OVER } Occasion;

typedef ARRAY(uint32_t) ChoiceIndexes;

// A place in a dialogue, with the values of that dialogue's `self` and parameters.
typedef struct CallFrame {
  Firing firing;
  uint32_t at; // an instruction; of a caller, the one to come back to
} CallFrame;

typedef ARRAY(CallFrame) CallFrames;

// A condition that a conversation went by before its first answer.
typedef struct Premise {
  CallFrame frame; // at a branch, or the start of a node group
  uint32_t member; // of the group
  bool held;
  bool encloses;   // the dialogue has not come out of the block that it opened
  bool is_undone;  // by the dialogue itself
  bool had_turned; // as the instructions that are being carried out began
} Premise;

// A sequel carries these on.
typedef struct Stakes {
  Stake level;
  bool is_paid;             // an answer has had effects, and no question has come round again since
  uint32_t answered_before; // how many of the questions settle STAKE_UNTIL_RETURN
  Values questions;         // hashes of the offers that have been answered, in order
  ARRAY(Premise) premises;
} Stakes;

// A branch that was taken, for `why`.
typedef struct TakenBranch {
  const Reaction *reaction; // NULL if unused
  uint32_t at;
  int32_t outcome; // whether the conditions held, or the index of the choice; -1 if none was available
} TakenBranch;

// One performance of a dialogue, from firing to `after`.
typedef struct Play {
  Firing firing;
  Entity listener;  // whom it names, if anyone
  Entity addressee; // the player whose `talk` it answers, if any
  Entity partner;   // whom they talked to
  Entity player;    // whose story it is: the listener, the addressee, who chose it, or self; may be none
  Value priority;
  Value turn;     // counts the dialogues queued
  bool is_sequel; // a `then` led to it
  bool follows;   // it is a sequel that has not begun, and so goes first
  Occasion occasion;
  Tick first_chance; // the tick at which the queue first looked at it, or NEVER
  Guard guard;
  // An answer to `talk` and a sequel fire only as they start, and are picked anew if they have had to wait.
  bool is_provisional;
  bool has_waited;

  CallFrame here; // of a provisional sequel, the end of the dialogue before it
  CallFrames callers;
  // Effects that an edit has moved across its place: ahead of it though they have run, and the other way.
  CallFrames done;
  CallFrames owed;
  uint32_t steps;  // since the last line, offer or wait
  bool after_line; // it came to its instruction straight from the line before
  Stakes stakes;
  TakenBranch trail[TRAIL_LENGTH]; // a ring
  uint32_t decisions;

  Beat beat;
  Tick span;   // of this beat
  Tick began;  // this beat, or while it is off stage how much of the beat had passed
  Tick spread; // translations that begin earlier than this in the beat have been said
  bool until_met;
  bool is_skipped; // its line was ended by `next`
  Entities cast;   // those whom it keeps from other dialogues; empty while it is off stage

  Entity chooser;
  ChoiceIndexes offered;
  ChoiceIndexes numbered; // all that this offer has held, by their numbers from 1
  Tick offered_at;

  Cut cut;           // that is still to be carried out; or of a play that is kept, that was
  bool is_suspended; // by an interruption
  bool comes_back;   // once cut off, it queues again by itself
  bool is_retired;   // it has left the queue in this tick
} Play;
typedef ARRAY(Play *) Plays;

// An entity that takes part in dialogue: an NPC, or a player.
typedef struct Speaker {
  Plays plays;        // of which it is `self`, in the order of their turns
  Plays kept;         // cut off, to go on later: this player's, or this speaker's that have no player
  Play *answer;       // which this player's conversation owns
  Play *engaged;      // whose cast it is in
  Play *offer;        // whose choices this player has
  bool offer_is_void; // an edit has taken it away, and the player is yet to be told
  Entity partner;
  Entity left;        // the partner of a conversation that waits for this player to come back
  Entity heard;       // the `self` of the last line that this player heard
  bool is_apart;      // this player's dialogue has itself put their partner out of sight
  bool awaits_answer; // to a `talk` of this tick
  Tick silent_at;     // when this player's conversation ends, unless something is said
  Tick hears_until;   // this player is being spoken to until dialogue_advance has reached this tick
} Speaker;

struct Dialogues {
  ARRAY(Speaker *) speakers; // by slot, as far as any has been needed
  Plays orphans;             // whose `self` has been removed
  Value turns;
  Tick tick; // of the last dialogue_advance

  // These hold within a tick.
  Plays retired;  // lists of plays may still point to them
  Play *running;  // whose instructions are being carried out
  Tick *acted_at; // by dialogue: 1 + the last tick at which it changed the world

  // Of Yarn's functions, since interpreter_clear_problem.
  const char *problem; // why one has failed, or NULL
  uint32_t effort;
  uint32_t nesting;
  Buffer message;

  // Scratch.
  Sleepers woken;
  Reads reads;
  Plays due;
  Plays ready;
  Plays returning;
  Entities parting;
  Entities reuniting;
  Entities audience;
  Buffer text;
};

// Sleepers in INBOX_DIALOGUE have no tags: an entity's dialogues and conversation are reviewed together.
enum { CHANNEL_ENGAGEMENT = CHANNEL_DIALOGUE, CHANNEL_PARTNER, CHANNEL_QUEUE };

// dialogue.c
// A blank one if the entity has none, or is gone.
const Speaker *speaker_state(const Sim *sim, Entity entity);
// The entity must exist.
Speaker *speaker_to_change(Sim *sim, Entity entity);

// queue.c
bool queue_has_space(const Sim *sim, const Firing *firing);
// It has space, and the dialogue has something to say.
bool queue_accepts(const Sim *sim, const Firing *firing);
// `player` is the one whom it is for, if that does not follow from the firing.
Play *queue_add(Sim *sim, const Firing *firing, Entity player);
// Moves on the dialogues whose time has come, or else starts those that can. False if none did anything.
bool queue_advance(Sim *sim);
void queue_wake(Sim *sim, Entity entity);
// Who keeps it from going on stage, by being away or in another dialogue; else NONE.
Entity queue_obstacle(const Sim *sim, const Play *play, Reads *reads);

// plays.c
// Fills in whom it is for.
Play play_of(const Sim *sim, const Firing *firing, Entity player);
// For the keys of a dialogue in the play: its own, or one that it has jumped to.
Scope play_scope(const Sim *sim, const Play *play, const Firing *firing);
bool play_conditions_hold(const Sim *sim, const Play *play, Conditions conditions, Reads *reads);
// The `while` of all dialogues that it is in.
bool play_may_last(const Sim *sim, const Play *play, Reads *reads);
// Appends who would be in its cast.
void play_find_cast(const Sim *sim, const Play *play, Reads *reads, Entities *out);
void play_engage(Sim *sim, Play *play, Entity member);
void play_release(Sim *sim, Play *play);
void play_begin_beat(const Sim *sim, Play *play, Beat beat, Tick span);
void play_take_stage(Sim *sim, Play *play);
void play_leave_stage(Sim *sim, Play *play);
// Goes through the beats that are over.
void play_go_on(Sim *sim, Play *play);
// Takes it out of the queue, the conversation and the step that it times. It is freed at the end of the
// story phase, unless it is kept.
void play_retire(Sim *sim, Play *play, bool is_kept);
// Retires it, and runs `after` if `before` has run.
void play_close(Sim *sim, Play *play, bool finished);
void play_free(Play *play);
void plays_remove(Plays *plays, const Play *play);

// interpreter.c
// Carries out instructions up to the next that takes time, or to the end.
void interpreter_run(Sim *sim, Play *play);
// Goes on from an offer. With NO_CHOICE, it goes past.
void interpreter_take_choice(Sim *sim, Play *play, uint32_t index);
void interpreter_clear_problem(const Sim *sim);
// If one of Yarn's functions has failed, ends the play with a warning, and returns true.
bool interpreter_stop_if_failed(Sim *sim, Play *play);
// For the instruction at hand.
Scope interpreter_scope(const Sim *sim, const Play *play);
// Applies effects of the dialogue that `firing` is of.
void interpreter_apply(Sim *sim, const Play *play, const Firing *firing, Effects effects);
// Leaves the dialogue that it is in, and its callers. The play's own `after` is left to play_close.
void interpreter_unwind(Sim *sim, Play *play, bool finished);
void count_in_played(Sim *sim, Entity holder, Value key);
// Whether it could come out otherwise when it is looked at again, though nothing has changed.
bool condition_draws(const Condition *condition);

// stakes.c
void stakes_raise(Play *play, Stake level);
// Raises them for the state's changes from that index on.
void stakes_note_changes(const Sim *sim, Play *play, uint32_t first);
// These are told of the instruction at hand. `taken` is a member of a node group, or 0 if a branch held.
void stakes_note_branch(const Sim *sim, Play *play, uint32_t taken);
void stakes_note_offer(Play *play);
void stakes_note_answer(Play *play);
void stakes_note_jump(Play *play);
// What changes between these two is the dialogue's own doing.
void stakes_begin_run(const Sim *sim, Play *play);
void stakes_end_run(const Sim *sim, Play *play);
// Whether it waits at a question that starting from the top can do without, or comes to again.
bool stakes_are_light(const Play *kept);
// They are light, and something else has changed a condition that led there.
bool stakes_have_lapsed(const Sim *sim, const Play *kept);
void stakes_copy(Stakes *to, const Stakes *from);
void stakes_free(Stakes *stakes);

// cuts.c
// At once, unless the play is running: then as soon as it comes to a line, an offer or a wait.
void cut_off(Sim *sim, Play *play, Cut reason);
const char *cut_name(Cut reason);
// For `why`: how the speaker's last playing of a dialogue was cut off, if it kept no place.
void cut_note(Sim *sim, const Firing *firing, Cut reason);
Cut cut_noted(const Sim *sim, const Firing *firing);
void cut_report(Sim *sim, const Play *play, Cut reason);
// Forgets the places that this player's conversations with `other` no longer need.
void cut_drop_lapsed(Sim *sim, Entity player, Entity other);
// Takes it off stage, to go on from the start of its line.
void cut_suspend(Sim *sim, Play *play);
void cut_interrupt(Sim *sim, Play *play);
// Gives a play that is starting the progress of one that was cut off, if there is one.
void cut_take_over(Sim *sim, Play *play);
// Appends those of the entity's kept plays that can queue again by themselves.
void cut_find_returning(const Sim *sim, Entity holder, Reads *reads, Plays *out);
// Queues a play that will take over from this one.
Play *cut_queue_again(Sim *sim, const Play *kept);
// One that talking to `other` takes up again, or NULL.
const Play *cut_find_for_talk(const Sim *sim, Entity player, Entity other);
bool cut_find_unfinished(const Sim *sim, const Firing *prompted, Firing *out);

static inline const Dialogue *play_dialogue(const Play *play) {
  return play->firing.reaction->dialogue;
}

static inline const Dialogue *frame_dialogue(const CallFrame *frame) {
  return frame->firing.reaction->dialogue;
}

// By which an instruction is known again after an edit.
static inline uint64_t identity_of(const Instruction *instruction) {
  return (uint64_t)instruction->opcode << 32 | instruction->fingerprint;
}

static inline const Instruction *play_instruction(const Play *play) {
  return &frame_dialogue(&play->here)->code.items[play->here.at];
}

// Of a play whose instruction is a line.
static inline const Line *play_line(const Play *play) {
  return &frame_dialogue(&play->here)->lines[0].items[play_instruction(play)->line];
}

static inline bool play_is_in_line(const Play *play) {
  return play->beat == BEAT_LEAD_IN || play->beat == BEAT_SPEAKING || play->beat == BEAT_READING;
}

// Who has its place if it is cut off.
static inline Entity play_holder(const Play *play) {
  return play->player ? play->player : play->firing.self;
}

static inline bool play_is_owned(const Sim *sim, const Play *play) {
  return play->addressee && speaker_state(sim, play->addressee)->answer == play;
}

static inline bool play_waits_for_next(const Sim *sim, const Play *play) {
  return sim->world->talk.waits_for_next && play_is_owned(sim, play);
}

static inline bool entity_is_player(const Sim *sim, Entity entity) {
  return state_builtin(sim->state, entity, FIELD_IS_PLAYER);
}

static inline bool play_is_on_stage(const Play *play) {
  return play->cast.count;
}

static inline Tick play_beat_ends(const Play *play) {
  return ticks_after(play->began, play->span);
}

// explain.c. These do nothing unless the play is of the hindsight's subject.
// `occasion` is a clause that stands in for its cue, or NULL.
void play_remember_firing(const Sim *sim, const Play *play, const char *occasion);
void play_remember_sequel(const Sim *sim, const Play *play, const Play *earlier);
void play_remember_ending(const Sim *sim, const Play *play);

// audience.c
// The players who get what the speaker says in this play. Valid until the next call.
const Entities *audience_find(Sim *sim, const Play *play, Entity speaker);
// Gives an event of the play to that audience, and to spectators if they may have it.
void audience_address(Sim *sim, const Play *play, Event *event, const Entities *audience);
// Those of them who remember have now heard of all that the line names.
void audience_introduce(Sim *sim, const Entities *audience, Scope *scope, Template line);
// Tells the audience that they are being spoken to for this long.
void audience_hold(Sim *sim, const Play *play, const Entities *audience, Tick ticks);

// lines.c
// Says the play's line, and returns how long that takes with the pause after it.
Tick lines_say(Sim *sim, Play *play);
// Only adds the events of the line that has been said, once more.
void lines_repeat(Sim *sim, const Play *play);
// Who says it; NONE if they are gone.
Entity lines_speaker(const Sim *sim, const Play *play);
// Says those lines of spread translations that begin up to `elapsed` ticks into the line that is being
// spoken. Returns when the next one does, or the beat's span.
Tick lines_spread(Sim *sim, Play *play, Tick elapsed);

static inline Tick reading_time(size_t characters) {
  return value_saturate(TICKS_PER_SECOND + (int64_t)characters);
}

// yarn_text.c
void yarn_show_number(Buffer *out, Value number);
void yarn_show(Buffer *out, Scope *scope, const Expr *expr, uint32_t language);
// Where `template` is the `original`, for want of a translation, plurals go by the first language.
Marked yarn_render(Sim *sim, Scope *scope, Template template, Template original, uint32_t language);
// Returns how many details it has made: none if there are no tags.
uint32_t yarn_add_tags(Sim *sim, Tags tags, Detail *out);
// As lines_say and lines_repeat.
Tick yarn_say(Sim *sim, Play *play);
void yarn_repeat(Sim *sim, const Play *play);
void yarn_send_command(Sim *sim, Play *play);

// saliency.c. `holder` is the entity whose story it is. NO_CHOICE if no member is available.
uint32_t saliency_pick(const Sim *sim, Scope *scope, Choices members, Entity holder);
// False only of a node group with no member available.
bool saliency_has_content(const Sim *sim, const Firing *firing, Entity player);

// bookmarks.c
// Finds a frame's place again. `fingerprint` is that of its instruction, and `old` what its dialogue was
// before an edit, or NULL. False if that instruction is gone, and the frame is at the one that would follow.
bool bookmark_find(CallFrame *frame, uint32_t fingerprint, const Dialogue *old);

// moved_effects.c
// Adds to the play's `done` and `owed`. `old_at` is where the frame was in `old`.
void note_moved_effects(Play *play, const CallFrame *frame, const Dialogue *old, uint32_t old_at);
// Removes that place, and tells whether it was among them.
bool frames_take(CallFrames *frames, const CallFrame *place);

// choices.c
// Whether what is on offer, or who waits for the answer, has to change.
bool choices_are_stale(const Sim *sim, const Play *play, Reads *reads);
// Brings the offer up to date, or ends the play.
void choices_refresh(Sim *sim, Play *play);
void choices_send(Sim *sim, const Play *play);
void choices_withdraw(Sim *sim, Play *play);
void choices_withdraw_void(Sim *sim, Entity player);

// forced_starts.c
// The same speaker and arguments in another dialogue, as far as that takes them.
Firing firing_handed_on(const Sim *sim, const Dialogue *next, const Firing *earlier, Entity player);
// The first that fits of the sequels at `earlier->here`. Its reaction is NULL if none does.
Firing find_sequel(const Sim *sim, const Play *earlier);
// Queues the first that fits of the sequels at `earlier->here`. NULL if none does.
Play *start_sequel(Sim *sim, const Play *earlier);

// conversations.c
void conversation_report_no_answer(Sim *sim, Entity player, Entity other);
// Queues the dialogue that answers the player, unless they have one, and tells whether there is any.
bool conversation_answer(Sim *sim, Entity player, Entity other);
// The same, for one that can start now.
Play *conversation_pick_answer(Sim *sim, Entity player, Entity other);
void conversation_own(Sim *sim, Play *play, Entity player, Entity partner);
void conversation_keep_alive(Sim *sim, Entity entity, Tick from_now);
// Whether this player's conversation has fallen silent, or the two have lost sight of each other.
bool conversation_is_over(Sim *sim, Entity player, Reads *reads);
void conversation_close(Sim *sim, Entity player);
void conversation_report_end(Sim *sim, Entity player);
// Whether a player who has come back can go on with the conversation that waited for them.
bool conversation_can_go_on(const Sim *sim, Entity player, Reads *reads);
void conversation_go_on(Sim *sim, Entity player);
