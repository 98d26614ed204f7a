troupe_layer(troupe_term troupe_client PkgConfig::ncurses)
troupe_program(troupe-client troupe_term)
install(TARGETS troupe-client)
