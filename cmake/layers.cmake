# Makes a static library of every C file below the calling folder, except main.c.
function(troupe_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  if(NOT sources MATCHES "\\.c(;|$)")
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE ${TROUPE_WARNINGS})
  target_link_libraries(${name} PUBLIC ${ARGN})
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
