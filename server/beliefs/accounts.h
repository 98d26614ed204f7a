// What a mind believes and remembers, in words and JSON for authors.
#pragma once
#include <jansson.h>

#include "server/sim/sim.h"

typedef ARRAY(CellRead) CellReads;

// Appends the cells that are read to work out the expression. The scope's view is a believer's own.
void beliefs_list_reads(const Scope *scope, const Expr *expr, CellReads *out);
// The same for finding an entity on the map.
void beliefs_list_place_reads(const View *view, Entity entity, CellReads *out);

typedef enum Provenance {
  PROVENANCE_COMMON, // it need not learn that
  PROVENANCE_IN_SIGHT,
  PROVENANCE_SEEN,
  PROVENANCE_TOLD,
  PROVENANCE_START,
  PROVENANCE_UNKNOWN,
} Provenance;

// How a mind has come by one belief.
typedef struct Conviction {
  Provenance provenance;
  Tick time;          // at which it was so
  Entity teller;      // who may be gone
  const Field *stamp; // the table whose cell for the subject changed when it was told
} Conviction;

Conviction conviction_of(const Sim *sim, Entity mind, Entity subject, const Field *field);
// Appends `X.FIELD is VALUE` as the mind believes it, or for NONE as it is. A place goes by whichever of
// `pos` and `at` holds it.
void belief_show(Buffer *out, const Sim *sim, Entity mind, Entity subject, const Field *field,
                 const char *verb);
bool belief_is_true(const Sim *sim, Entity mind, Entity subject, const Field *field);

// docs/why.md lists the keys of these.
json_t *belief_json(const Sim *sim, Entity mind, Entity subject, const Field *field);
json_t *memory_json(const Sim *sim, Entity mind, const Record *deed);
// All that it sees, believes and remembers. NULL if it has no mind.
json_t *mind_json(const Sim *sim, Entity mind);
// Everyone who remembers the deed, and who told each.
json_t *holders_json(const Sim *sim, Entity deed);
