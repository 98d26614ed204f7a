cmake_minimum_required(VERSION 3.22)
project(troupe VERSION 0.1.0 LANGUAGES C DESCRIPTION "A server that runs the NPCs of a multiplayer game")

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
include(cmake/layers.cmake)

# Each folder is a library that links only those before it, so the linker keeps includes one-way.
foreach(layer IN ITEMS
    proto
    server/lang server/world server/planner server/sim
    server/space server/perception server/beliefs server/effects
    server/actions server/triggers server/dialogue server/agents
    server/systems
    server/session server/load server/record server/net server/host server/cli
    client/lib client/term)
  add_subdirectory(${layer})
endforeach()

add_subdirectory(packaging)

option(TROUPE_TESTS "Build the tests and benchmarks" OFF)
if(TROUPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
