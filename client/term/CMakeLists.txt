troupe_layer(troupe_term troupe_client PkgConfig::ncurses)
