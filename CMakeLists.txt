cmake_minimum_required(VERSION 3.22)
project(troupe VERSION 0.1.0 LANGUAGES C DESCRIPTION "A server that runs the NPCs of a multiplayer game")

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
include(cmake/layers.cmake)

# Each folder is a library that links only those before it, so the linker keeps includes one-way.
add_subdirectory(proto)
add_subdirectory(client/lib)
if(missing_for_host)
  # Linking this fails, and names what is missing.
  add_library(Troupe::troupe INTERFACE IMPORTED GLOBAL)
  target_link_libraries(Troupe::troupe INTERFACE ${missing_for_host})
  return()
endif()
foreach(layer IN ITEMS
    server/lang server/world server/planner server/sim
    server/space server/perception server/beliefs server/effects
    server/actions server/triggers server/dialogue server/agents
    server/systems
    server/session server/load server/record server/net server/host server/embed)
  add_subdirectory(${layer})
endforeach()

# A game that has Troupe as a subproject gets the libraries alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
if(WIN32 OR NOT TROUPE_BUNDLED)
  add_subdirectory(server/cli)
endif()
if(NOT TROUPE_BUNDLED)
  add_subdirectory(client/term)
endif()
add_subdirectory(packaging)

set(TROUPE_GODOT "" CACHE FILEPATH "A Godot program, with which the Godot add-on is built too")
if(TROUPE_GODOT)
  add_subdirectory(engines/godot)
endif()

option(TROUPE_TESTS "Build the tests and benchmarks" OFF)
if(TROUPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
