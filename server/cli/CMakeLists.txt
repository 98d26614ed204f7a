troupe_layer(troupe_cli troupe_host troupe_client PkgConfig::stb)
troupe_program(troupe troupe_cli)

# commands/NAME.c defines `const Program NAME_program`; adding the file adds the command.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*.c)
list(TRANSFORM commands REPLACE "(.*)\\.c" "COMMAND(\\1)")
list(JOIN commands " " commands)
file(CONFIGURE OUTPUT command_list.h CONTENT "#define EACH_COMMAND(COMMAND) ${commands}\n")
target_include_directories(troupe PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

troupe_embed(troupe_cli starter_world ${CMAKE_CURRENT_SOURCE_DIR}/starter/world.yaml)
troupe_embed(troupe_cli starter_script ${CMAKE_CURRENT_SOURCE_DIR}/starter/test.txt)
