#include "server/load/compile/compile.h"
#include "server/load/forms.h"

enum { DEFAULT_DEPTH = 4, MAX_DEPTH = 64 };

static void read_deed(Loader *loader, const Node *node, Goal *goal) {
  goal->action = read_action(loader, node->text, node->place);
  if (!goal->action)
    return;
  const Definition *action = &goal->action->is;
  check_subjects_meet(loader, &goal->is, action, node->place);
  for (uint32_t i = 0; i < action->parameters.count; i++) {
    int own = find_parameter(goal->is.parameters, action->parameters.items[i].name);
    goal->action_arguments[i] = (uint8_t)(own + 1);
    if (own >= 0)
      check_passed(loader, &goal->is.parameters.items[own], &action->parameters.items[i], action,
                   node->place);
  }
}

static void read_form(Loader *loader, const Node *node, Goal *goal) {
  static const char *const KEYS[] = {[GOAL_WANT] = "want", [GOAL_DO] = "do", [GOAL_KEEP] = "keep"};
  bool found = false;
  for (GoalForm form = GOAL_WANT; form <= GOAL_KEEP; form++) {
    const Node *aim = node_get(node, KEYS[form]);
    if (!aim)
      continue;
    if (found)
      report_error(loader, aim->key_place, "a goal has only one of `want`, `do` and `keep`");
    found = true;
    goal->form = form;
    if (form == GOAL_DO)
      read_deed(loader, aim, goal);
    else
      goal->want = read_conditions(loader, aim);
  }
  if (!found)
    report_missing(loader, node, "`want`, `do` or `keep`");
}

static void read_goal(Loader *loader, const Node *node, Goal *goal) {
  if (!enter_definition(loader, &goal->is, node_get(node, "for")))
    return;
  finish_parameters(loader, &goal->is, node_get(node, "with"), &(ParameterArray){0});
  read_form(loader, node, goal);
  goal->when = read_conditions(loader, node_get(node, "when"));
  const Node *during = node_get(node, "while");
  goal->during = !during && goal->form == GOAL_KEEP ? goal->when : read_conditions(loader, during);
  find_position_sources(loader, &goal->is, 0, goal->when, goal->during);
  goal->priority = read_expression(loader, node_get(node, "priority"), INT_TYPE, "0");
  goal->commitment = read_expression(loader, node_get(node, "commitment"), INT_TYPE, NULL);
  goal->cooldown = read_duration(loader, node_get(node, "cooldown"), NULL);
  goal->pressing = read_flag(node_get(node, "pressing"));
  goal->counts_on = read_expected_effects(loader, node_get(node, "counts_on"));
  goal->search = (SearchMode)read_word(node_get(node, "search"), SEARCH_WORDS);
  goal->depth = read_integer(loader, node_get(node, "depth"), 1, MAX_DEPTH, DEFAULT_DEPTH);
  goal->estimate = read_expression(loader, node_get(node, "estimate"), INT_TYPE, NULL);
}

void compile_goals(Loader *loader) {
  Goal *goal = (Goal *)loader->world->goals.items;
  EACH_CHILD(node, node_get(loader->root, "goals"))
    read_goal(loader, node, goal++);
}
