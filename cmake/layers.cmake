set(other_system windows)
if(WIN32)
  set(other_system posix)
endif()

# Makes a static library of every C file below the calling folder, except main.c, and NAME_posix.c or
# NAME_windows.c if that is for the other system.
function(troupe_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
  list(FILTER sources EXCLUDE REGEX "(/main|_${other_system})\\.c$")
  if(NOT sources MATCHES "\\.c(;|$)")
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE ${TROUPE_WARNINGS})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Makes libFILE, which is Troupe::NAME, of the objects of some layers and all that those link. It exports only
# what the public headers declare. In a subproject it is built and installed only if the game links it.
function(troupe_shared_library name file)
  set(target troupe_${name}_shared)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${target} SHARED ${objects})
  add_library(Troupe::${name} ALIAS ${target})
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE -Wl,--exclude-libs,ALL -Wl,--gc-sections
    -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  if(WIN32) # from this list, Microsoft's `lib` makes an import library
    target_link_options(${target} PRIVATE -Wl,--output-def=${PROJECT_BINARY_DIR}/lib${file}.def)
  endif()
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/client/lib/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(TROUPE_BUNDLED) # engines copy one file, and no links to it
    set_property(TARGET ${target} PROPERTY VERSION)
    set_property(TARGET ${target} PROPERTY SOVERSION)
  endif()
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS ${target} EXPORT Troupe)
  else()
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    install(TARGETS ${target} LIBRARY OPTIONAL NAMELINK_SKIP)
  endif()
endfunction()

# Makes a program of the calling folder's main.c.
function(troupe_program name)
  add_executable(${name} main.c)
  target_compile_options(${name} PRIVATE ${TROUPE_WARNINGS})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# Compiles a file into the target as `const unsigned char symbol[]`, ending in a NUL that
# `const size_t symbol_size` does not count.
function(troupe_embed target symbol file)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c)
  add_custom_command(OUTPUT ${output} DEPENDS ${file}
    COMMAND ${CMAKE_COMMAND} -Dsymbol=${symbol} -Dinput=${file} -Doutput=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  target_sources(${target} PRIVATE ${output})
endfunction()
