// How fast plans are found, on generated problems and on any folder of worlds.
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>

#include <unistd.h>

#include "proto/base/program.h"
#include "server/load/load.h"
#include "server/planner/internal.h"
#include "server/sim/aggregates.h"
#include "tests/bench/plan/gpgoap.h"
#include "tests/support/machine.h"
#include "tests/support/problems.h"
#include "tests/support/worlds.h"

enum { BATCHES = 7, BATCH_US = 4000, PATIENT_LIMIT = 50 * PLAN_WORK_LIMIT };

typedef struct Trial {
  World *world;
  Sim *sim;
  Domain *domain;
  Planner *planner;
  PlanRequest request;
  PlanResult result;
  Gpgoap *peer;
} Trial;

static double processor_us(void) {
  return 1000 * clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

// For one call, in the fastest of several batches.
static double time_us(void (*work)(Trial *), Trial *trial) {
  double least = 1e18;
  uint64_t calls = 1;
  for (int batches = 0; batches < BATCHES;) {
    double start = processor_us();
    for (uint64_t i = 0; i < calls; i++)
      work(trial);
    double spent = processor_us() - start;
    least = LESSER(least, spent / (double)calls);
    if (spent < BATCH_US)
      calls *= 2;
    else
      batches += 1 + (int)(spent / (10 * BATCH_US));
  }
  return least;
}

static void request(Trial *trial) {
  trial->result = plan_begin(trial->planner, &trial->request, UINT64_MAX, NULL);
}

static void pack(Trial *trial) {
  Planner *planner = trial->planner;
  const Task *task = planner_general_task(planner, &trial->request);
  if (task->refusal) {
    Horizon horizon = first_horizon(MAX_LIST);
    planner->grounder.horizon = &horizon;
    task = planner_present_task(planner, &trial->request, GROUND_PRESENT, UINT64_MAX, NULL);
    planner->grounder.horizon = NULL;
  }
  planner_pose(planner, &trial->request, task);
}

static void search(Trial *trial) {
  search_rewind(trial->planner->search);
  search_run(trial->planner->search, UINT64_MAX);
}

static void prepare(Trial *trial) {
  Planner *planner = planner_new(trial->domain);
  plan_prepare(planner, &trial->request);
  planner_free(planner);
}

static void solve_by_peer(Trial *trial) {
  gpgoap_solve(trial->peer);
}

static Trial trial_new(World *world, const char *actor, const char *goal, SearchMode mode) {
  Trial trial = {world, sim_new(world, 1, 1), domain_new(world)};
  sim_populate(trial.sim);
  aggregates_refresh(trial.sim);
  trial.planner = planner_new(trial.domain);
  trial.request = (PlanRequest){&trial.sim->truth, state_find(trial.sim->state, actor), .search = mode};
  trial.request.limit = mode == SEARCH_OPTIMAL || mode == SEARCH_GREEDY ? PATIENT_LIMIT : 0;
  EACH(candidate, world->goals)
    if (!strcmp(candidate->is.name, goal))
      trial.request.goal = candidate;
  return trial;
}

static void trial_free(Trial *trial) {
  planner_free(trial->planner);
  domain_free(trial->domain);
  sim_free(trial->sim);
  world_free(trial->world);
}

static void print_cost(const PlanResult *result) {
  if (result->status == PLAN_FOUND)
    printf(" %" PRId64 "%s |", result->cost, result->optimal ? ", cheapest" : "");
  else
    printf(" no plan |");
}

// The peer reports an overflow on standard output.
static int solve_by_peer_quietly(Gpgoap *peer) {
  fflush(stdout);
  int output = dup(STDOUT_FILENO);
  int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  int cost = gpgoap_solve(peer);
  fflush(stdout);
  dup2(output, STDOUT_FILENO);
  close(output);
  close(nowhere);
  return cost;
}

static void print_peer(Trial *trial, double whole_us, double search_us) {
  if (!trial->peer || !gpgoap_pose(trial->peer, trial->sim, trial->request.actor, trial->request.goal)) {
    puts(" | | | |");
    return;
  }
  int cost = solve_by_peer_quietly(trial->peer);
  if (cost < 0) {
    puts(" overflows | | | |");
    return;
  }
  double peer_us = time_us(solve_by_peer, trial);
  printf(" %d | %.3f | %.1fx | %.1fx |\n", cost, peer_us, peer_us / search_us, peer_us / whole_us);
}

static void compare(const char *name, World *world, Gpgoap *peer) {
  Trial trial = trial_new(world, "agent", "solve", SEARCH_OPTIMAL);
  trial.peer = peer;
  if (trial.request.actor && trial.request.goal) {
    double whole_us = time_us(request, &trial);
    double pack_us = time_us(pack, &trial);
    double search_us = time_us(search, &trial);
    printf("| %s |", name);
    print_cost(&trial.result);
    printf(" %.3f | %.3f | %.3f |", whole_us, pack_us, search_us);
    print_peer(&trial, whole_us, search_us);
  }
  trial_free(&trial);
}

static World *world_of(Buffer *text) {
  World *world = world_from_text(buffer_string(text));
  buffer_free(text);
  return world;
}

static bool compare_folder(const char *folder, Gpgoap *peer, Error *error) {
  Buffer pattern = {0};
  buffer_format(&pattern, "%s/*", folder);
  glob_t paths = {0};
  bool loaded = !glob(buffer_string(&pattern), 0, NULL, &paths) ||
                error_set(error, STATUS_BAD_INPUT, "%s: no worlds in there", folder);
  for (size_t i = 0; loaded && i < paths.gl_pathc; i++) {
    World *world = world_open(paths.gl_pathv[i], error);
    if ((loaded = world != NULL))
      compare(strrchr(paths.gl_pathv[i], '/') + 1, world, peer);
  }
  globfree(&paths);
  buffer_free(&pattern);
  return loaded;
}

static void compare_generated(Gpgoap *peer) {
  Buffer text = {0};
  char name[64];
  for (int length = 4; length <= 36; length *= 3) {
    problem_chain(&text, length);
    snprintf(name, sizeof name, "a chain of %d", length);
    compare(name, world_of(&text), peer);
  }
  for (int balls = 2; balls <= 7; balls++) {
    problem_hands(&text, balls);
    snprintf(name, sizeof name, "%d balls, two hands", balls);
    compare(name, world_of(&text), peer);
  }
}

static void measure(const char *name, Trial trial, const char *target) {
  static const char *const searches[] = {"auto", "optimal", "greedy", "shallow"};
  double prepare_us = time_us(prepare, &trial);
  double whole_us = time_us(request, &trial);
  printf("| %s | %s |", name, searches[trial.request.search]);
  print_cost(&trial.result);
  printf(" %" PRIu64 " | %" PRIu64 " | %.1f | %.1f | %s |\n", trial.result.expanded, trial.result.work,
         prepare_us, whole_us, target);
  trial_free(&trial);
}

static void measure_samples(void) {
  char name[64];
  measure("Ada's `read_up`", trial_new(sample_world("tower"), "ada", "read_up", SEARCH_AUTO), "50");
  static const int locks[] = {2, 10, 50};
  for (size_t i = 0; i < LENGTH_OF(locks); i++) {
    snprintf(name, sizeof name, "the same in 30 floors, behind %d locks", locks[i]);
    measure(name, trial_new(problem_tall_tower(locks[i], 1), "ada", "read_up", SEARCH_AUTO), "5000");
  }
  measure("a farmer's `grow`", trial_new(sample_world("village"), "farmer_1", "grow", SEARCH_SHALLOW), "");
  measure("a farmer's `stock_up`", trial_new(sample_world("village"), "farmer_1", "stock_up", SEARCH_SHALLOW),
          "");
}

static void measure_generated(void) {
  static const struct {
    SearchMode mode;
    int blocks, parcels, towns, huts;
  } sizes[] = {{SEARCH_OPTIMAL, 8, 4, 6, 2}, {SEARCH_AUTO, 12, 8, 10, 5}, {SEARCH_GREEDY, 25, 25, 20, 50}};
  Buffer text = {0};
  char name[64];
  for (size_t i = 0; i < LENGTH_OF(sizes); i++) {
    problem_blocks(&text, sizes[i].blocks, 1);
    snprintf(name, sizeof name, "%d blocks", sizes[i].blocks);
    measure(name, trial_new(world_of(&text), "agent", "solve", sizes[i].mode), "");
    problem_parcels(&text, sizes[i].parcels, sizes[i].towns, 1);
    snprintf(name, sizeof name, "%d parcels in %d towns", sizes[i].parcels, sizes[i].towns);
    measure(name, trial_new(world_of(&text), "agent", "solve", sizes[i].mode), "");
    problem_huts(&text, sizes[i].huts);
    snprintf(name, sizeof name, "%d huts from logs and ore", sizes[i].huts);
    measure(name, trial_new(world_of(&text), "agent", "solve", sizes[i].mode), "");
  }
}

static bool run(const Invocation *invocation, Error *error) {
  const char *library = option_text(invocation, "gpgoap", NULL);
  Gpgoap *peer = library ? gpgoap_open(library) : NULL;
  if (library && !peer)
    return error_set(error, STATUS_BAD_INPUT, "%s: cannot be loaded as a library", library);
  puts("| problem | search | cost | expanded | work | prepare µs | request µs | target µs "
       "|\n|---|---|---|--:|--:|--:|--:|--:|");
  measure_samples();
  measure_generated();
  puts("\n| problem | cost | request µs | packing µs (target 1) | search µs | GPGOAP's cost | its µs | "
       "over our search | over our request |\n"
       "|---|---|--:|--:|--:|--:|--:|--:|--:|");
  compare_generated(peer);
  bool compared = !invocation->arguments.count || compare_folder(invocation->arguments.items[0], peer, error);
  puts("\nProcessor time of one thread, in the fastest of several batches; no plan or estimate is kept "
       "between "
       "repetitions. A request goes from the live state to the steps. `prepare` is done once for a goal and "
       "shared, "
       "and is only a short attempt where the task is too large for that. The second table splits a request "
       "of "
       "`optimal` into packing the state and searching from it; GPGOAP, given with `--gpgoap`, searches from "
       "its own "
       "packed state in the same run.");
  gpgoap_close(peer);
  return compared;
}

int main(int argc, char **argv) {
  const Program program = {
      .name = "plan_bench",
      .arguments = "[FOLDER]",
      .summary = "Time the planner, also on the worlds in a folder, in each of which `agent` is to `solve`",
      .example = "plan_bench --gpgoap ./libgpgoap.so problems",
      .options = (const Option[]){{"gpgoap", "LIBRARY", "also time GPGOAP, built as a shared library"}, {0}},
      .run = run,
  };
  return (int)program_main(&program, argc, argv);
}
