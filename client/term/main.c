#include <unistd.h>

#include "client/term/lines.h"
#include "client/term/options.h"
#include "client/term/screen/screen.h"
#include "proto/base/program.h"
#include "proto/wire/link.h"

static const char *locale_language(void) {
  static const char *const VARIABLES[] = {"LC_ALL", "LC_MESSAGES", "LANG"};
  for (size_t i = 0; i < LENGTH_OF(VARIABLES); i++) {
    const char *value = getenv(VARIABLES[i]);
    if (value && *value)
      return value;
  }
  return NULL;
}

static bool choose_role(const Invocation *invocation, TroupeOptions *options, Error *error) {
  ServerLink link;
  if (!link_parse(options->link, &link, error))
    return false;
  options->name = option_text(invocation, "name", NULL);
  options->spectate = option_given(invocation, "spectate");
  bool host = option_given(invocation, "host");
  if ((options->name != NULL) + options->spectate + host > 1)
    return error_set(error, STATUS_BAD_INPUT, "give only one of --name, --spectate and --host");
  if (host && link.role != ROLE_HOST)
    return error_set(error, STATUS_BAD_INPUT, "--host needs the host link, which the server prints");
  if (!options->name && !options->spectate && link.role == ROLE_PLAYER)
    options->name = default_player_name();
  return true;
}

static bool play(const Invocation *invocation, Error *error) {
  Settings settings = {
      .connection = {.link =
                         invocation->arguments.count ? invocation->arguments.items[0] : getenv(LINK_VARIABLE),
                     .language = option_text(invocation, "lang", locale_language())},
      .invitation = getenv(INVITATION_VARIABLE),
      .json = invocation->json,
  };
  if (!settings.connection.link)
    return error_set(error, STATUS_BAD_INPUT, "give the link that the server printed, or set " LINK_VARIABLE);
  if (!choose_role(invocation, &settings.connection, error))
    return false;
  settings.on_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
  settings.mute = option_given(invocation, "mute") || !settings.on_terminal;
  if (settings.on_terminal && !settings.json && !option_given(invocation, "plain") && screen_is_possible())
    return screen_run(&settings, error);
  return lines_run(&settings, error);
}

static const Program PROGRAM = {
    .name = "troupe-client",
    .arguments = "[URL]",
    .summary = "Plays in a session or watches it. Off a terminal it reads and writes plain lines.",
    .example = "troupe-client troupe://127.0.0.1:7420 --name ann",
    .options = (const Option[]){CLIENT_OPTIONS, {0}},
    .run = play,
};

int main(int argc, char **argv) {
  return (int)program_main(&PROGRAM, argc, argv);
}
