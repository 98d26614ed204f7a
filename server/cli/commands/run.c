#include <time.h>
#include <unistd.h>

#include "proto/base/file.h"
#include "server/cli/common.h"
#include "server/cli/outputs.h"
#include "server/cli/recordings.h"
#include "server/cli/script.h"
#include "server/load/load.h"
#include "server/record/recorder.h"

enum { DEFAULT_TICKS = 60 * TICKS_PER_SECOND, SECONDS_BETWEEN_REPORTS = 5 };

typedef struct Run {
  const Invocation *invocation;
  int64_t last_tick;
  Tick kept;
  Printer printer;
  CommandScript script;
  uint32_t next_line;
  ARRAY(Command) commands; // of the tick
  Session *session;
  Recorder *recorder;
  Status verdict; // on the script
} Run;

static void fault(Run *run, Status status, int64_t line, const char *cause) {
  Error error;
  error_set(&error, status, "%s:%d:1: at tick %d, %s", option_text(run->invocation, "script", ""), (int)line,
            run->session->sim->tick, cause);
  fflush(stdout);
  error_print(&error);
  run->verdict = GREATER(run->verdict, status);
}

// A player's command may be refused without failing the run. A failed `expect`, or a command that cannot be
// read, does fail it.
static void judge_acks(Run *run, const Events *events) {
  EACH(event, events->all) {
    const Detail *cause = event->type == EVENT_ACK ? event_detail(event, "error") : NULL;
    bool invalid = cause && event_detail(event, "invalid");
    if (invalid || (cause && command_after(event_detail(event, "command")->string, "expect")))
      fault(run, invalid ? STATUS_BAD_INPUT : STATUS_NO, event_detail(event, "id")->number,
            cause->strings[0]);
  }
}

static void judge_unchecked(Run *run) {
  for (uint32_t i = 0; i < run->next_line; i++) {
    const Command *command = &run->script.lines.items[i].command;
    if (command_after(command->text, "until") &&
        session_command_pending(run->session, command->who, command->id))
      fault(run, STATUS_DONE, command->id, "the run ends while this `until` is still waiting");
    if (command_after(command->text, "choose") &&
        session_command_pending(run->session, command->who, command->id))
      fault(run, STATUS_DONE, command->id, "the run ends while this `choose` is still waiting");
    if (command_after(command->text, "expect") &&
        session_command_pending(run->session, command->who, command->id))
      fault(run, STATUS_NO, command->id, "this `expect` is still waiting behind an earlier command");
  }
  for (uint32_t i = run->next_line; i < run->script.lines.count; i++) {
    const Command *command = &run->script.lines.items[i].command;
    if (command_after(command->text, "expect")) {
      fault(run, STATUS_NO, command->id, "the run ends before this `expect`; raise --ticks to check it");
      return;
    }
  }
}

static const ScriptLine *next_line_by(const Run *run, int64_t tick) {
  bool is_due =
      run->next_line < run->script.lines.count && run->script.lines.items[run->next_line].tick <= tick;
  return is_due ? &run->script.lines.items[run->next_line] : NULL;
}

static void take_lines_by(Run *run, Tick tick) {
  for (const ScriptLine *line; (line = next_line_by(run, tick)); run->next_line++)
    ARRAY_PUSH(run->commands, line->command);
}

// Under `clock: turns` no time passes between commands, so the next lines come at once. False if none is
// left.
static bool skip_to_next_turn(Run *run) {
  for (const ScriptLine *line; (line = next_line_by(run, run->last_tick)); run->next_line++) {
    const char *condition = command_after(line->command.text, "expect");
    if (!condition) {
      take_lines_by(run, line->tick);
      return true;
    }
    Error error;
    if (!session_expect(run->session, line->command.who, condition, &error))
      fault(run, error.status, line->command.id, error.message);
  }
  return false;
}

static void report_progress(const Run *run, time_t *last_report) {
  if (time(NULL) - *last_report < SECONDS_BETWEEN_REPORTS)
    return;
  *last_report = time(NULL);
  if (option_given(run->invocation, "quiet") || !isatty(STDOUT_FILENO))
    fprintf(stderr, "tick %d of %d\n", run->session->sim->tick, (Tick)run->last_tick);
}

static bool simulate(Run *run, Error *error) {
  bool quiet = option_given(run->invocation, "quiet");
  time_t last_report = time(NULL);
  while (run->session->sim->tick < run->last_tick) {
    run->commands.count = 0;
    if (session_wants_tick(run->session))
      take_lines_by(run, run->session->sim->tick + 1);
    else if (!skip_to_next_turn(run))
      break;
    Frame frame = session_tick(run->session, run->commands.items, run->commands.count);
    if (run->recorder &&
        !recorder_add(run->recorder, run->session, run->commands.items, run->commands.count, error))
      return false;
    if (!quiet)
      printer_print(&run->printer, &frame);
    judge_acks(run, frame.events);
    if (run->recorder)
      recorder_save_if_due(run->recorder, run->session);
    report_progress(run, &last_report);
  }
  judge_unchecked(run);
  return true;
}

static bool simulate_and_record(Run *run, Error *error) {
  const char *path = option_text(run->invocation, "db", NULL);
  if (path && !(run->recorder = recorder_begin(path, run->session, log_write, error)))
    return false;
  if (path)
    recorder_keep(run->recorder, run->kept);
  bool simulated = simulate(run, error);
  return (!path || recorder_close(run->recorder, run->session, error)) && simulated;
}

// A script's players read --lang, unless their `join` names another.
static void choose_language(Run *run, const Schema *schema) {
  uint32_t chosen = schema_language(schema, option_text(run->invocation, "lang", NULL));
  EACH(line, run->script.lines) {
    const char *language = command_after(line->command.text, "join");
    if (language && !*language && chosen)
      line->command.text = arena_format(&run->script.arena, "join %s", schema->languages.items[chosen]);
  }
}

static bool run_world(Run *run, const World *world, Error *error) {
  const Invocation *invocation = run->invocation;
  int64_t seed = 1;
  uint32_t threads;
  CommandFiles files = {option_text(invocation, "db", NULL), invocation->arguments.items[0], world,
                        .prints_events = !option_given(invocation, "quiet")};
  if (option_given(invocation, "keep") && !files.recording)
    return error_set(error, STATUS_BAD_INPUT, "--keep goes with --db FILE");
  if (!option_keep(invocation, &run->kept, error) || !outputs_check(invocation, files, error) ||
      !option_number(invocation, "seed", 0, INT64_MAX, &seed, error) ||
      !option_threads(invocation, &threads, error) ||
      !option_number(invocation, "ticks", 0, INT32_MAX / 2, &run->last_tick, error) ||
      !state_options_check(invocation, world->schema, error))
    return false;
  choose_language(run, world->schema);
  run->session = session_new(world, (uint64_t)seed, threads);
  const Sim *sim = run->session->sim;
  bool done =
      simulate_and_record(run, error) && state_options_write(invocation, sim->state, sim->tick, world, error);
  session_free(run->session);
  ARRAY_FREE(run->commands);
  if (done)
    *error = (Error){.status = run->verdict};
  return done && run->verdict == STATUS_DONE;
}

static bool read_script(Run *run, Error *error) {
  const char *path = option_text(run->invocation, "script", NULL);
  if (!path)
    return true;
  Buffer text = {0};
  bool read = file_read(path, MAX_SCRIPT_BYTES, &text, error) &&
              script_parse(&run->script, path, text.data, text.size, error);
  buffer_free(&text);
  if (run->script.lines.count)
    run->last_tick = GREATER(run->last_tick, ARRAY_LAST(run->script.lines).tick);
  return read;
}

static bool run_command(const Invocation *invocation, Error *error) {
  Run run = {.invocation = invocation, .last_tick = DEFAULT_TICKS, .printer.invocation = invocation};
  World *world = read_script(&run, error) ? world_open(invocation->arguments.items[0], error) : NULL;
  bool done = world && run_world(&run, world, error);
  if (world)
    world_free(world);
  script_free(&run.script);
  printer_free(&run.printer);
  return done;
}

const Program run_program = {
    .name = "troupe run",
    .arguments = "WORLD",
    .summary = "Simulates a world without a network, as fast as it can, and prints the events.",
    .example = "troupe run worlds/tower --ticks 600 --dump state.json",
    .options =
        (const Option[]){
            {"ticks", "N", "stop after tick N; 20 are a second (default: 1200, or the script's last)"},
            {"seed", "N", "the seed of all that is random (default: 1)"},
            {"script", "FILE", "commands to give, in lines of TICK WHO COMMAND"},
            {"lang", "LANG", "the language of the text (default: its listener's, or the world's first)"},
            {"db", "FILE", "record the session in this file"},
            KEEP_OPTION,
            {"quiet", NULL, "print no events"},
            STATE_OPTIONS,
            THREADS_OPTION,
            {0},
        },
    .run = run_command,
};
