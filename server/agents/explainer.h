// What the files that explain an actor share. A reason is built as a sentence without its full stop, so that
// the actor's own can go on from a goal's.
#pragma once
#include "server/agents/mind.h"

typedef struct Explainer {
  const Sim *sim;
  Thinker *thinker;
  const View *view; // all that is said of goals and plans is read through this
  Entity actor;
  const char *name;
  const Mind *mind; // may be NULL
  uint64_t work_left;
  json_t *goals;
  json_t *plan;
  // The reasons of the goals that may account for the actor; each is empty if there is no such goal.
  Buffer of_blocked; // the most urgent one that is stuck or waits, and is not outranked
  Buffer of_pursued; // without its rival
  Buffer of_resting; // the most urgent one that has not begun, and if possible one that is not met
} Explainer;

// explain.c
// {KEY: its name, with, label}
json_t *call_json(const Sim *sim, const char *key, const Definition *definition, const Value *arguments);
// Appends what the goal is after, as in `wants fed` or `wants to run`.
void goal_show_aim(Buffer *out, const Scope *scope, const Goal *goal);

// explain_goals.c
void explain_goals(Explainer *explainer);

// explain_plan.c
json_t *explain_plan(const Explainer *explainer);

// explain_beliefs.c
json_t *explain_beliefs(const Explainer *explainer);
// Appends `X does not know that …`, for the facts that these steps need and that the actor is wrong about.
void explain_ignorance(Buffer *out, const Explainer *explainer, const ActiveGoal *active, Steps steps);

// phrasing.c
void phrase_step(Buffer *out, const State *state, const Step *step);
// Appends it after an `and`, unless it is empty or there already, and frees it.
void phrase_add_part(Buffer *out, Buffer *part);
// Appends likewise what is worth telling of a step's need: a thing that the actor must have, or else the need
// if an earlier step provides for it and it is more than being somewhere. Of an `or`, only the side that
// holds.
void phrase_need(Buffer *out, Scope *scope, const Expr *need, bool is_provided);

// recollections.c
// Of the goal's present spell, or with RECALL_GOAL_ENDED of its last. NULL if there is none.
const Recollection *goal_recall(const Explainer *explainer, const Goal *goal, const Value *arguments,
                                RecollectionType type);
