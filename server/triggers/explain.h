// For authors: why rules and dialogues have fired, and why they do not.
#pragma once
#include "server/sim/hindsight.h"
#include "server/triggers/reactions.h"

// Appends a line about one binding, or unless `is_bound`, about all of them.
typedef void FiringExplainer(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound);
// Explains the bindings that are nearest to firing, or all at once where they make no difference.
void triggers_explain_bindings(Buffer *out, const Sim *sim, const Reaction *reaction, Entity entity,
                               FiringExplainer *explain);
void firing_show(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound);
// Goes on after a subject such as `greet has not played`: what last fired it, and what keeps it from firing.
void triggers_explain_idle(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound);
// A line for each of its bindings that are nearest to firing.
void triggers_explain_rule(const Sim *sim, const Rule *rule, Entity entity, Buffer *out);
// The same for each of the entity's rules.
void triggers_explain_rules(const Sim *sim, Entity entity, Buffer *out);

// Its text is a clause. NULL if there is none.
const Recollection *firing_recall(const Sim *sim, const Firing *firing, bool is_bound, RecollectionType type);

// These are for the hindsight's subject.
void firing_remember(const Sim *sim, const Firing *firing, RecollectionType type, const char *text);
// `occasion` is a clause that stands in for its cue, or NULL.
void triggers_remember_firing(const Sim *sim, const Firing *firing, const char *occasion);
// Notes what keeps it from answering its cue, if anything does.
void triggers_remember_cue(const Sim *sim, const Firing *prompted);
// `advantage` is what the winner has, such as `a higher priority`.
void triggers_remember_defeat(const Sim *sim, const Firing *loser, const Firing *winner,
                              const char *advantage);
// For any entity's deed, which the subject may not have seen. The actor is the last that is `given`.
void triggers_remember_unseen(const Sim *sim, const ReactionList *reactions, const Value *given,
                              const Entities *witnesses);
