set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
# Every layer goes into a shared library, which exports only what its public headers declare.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE -O2)

add_compile_definitions(_GNU_SOURCE TROUPE_VERSION="${PROJECT_VERSION}")
add_link_options(-Wl,--as-needed)

set(TROUPE_WARNINGS -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
# After a jump, a rescue reads only variables that never change, but gcc warns of all the others.
list(APPEND TROUPE_WARNINGS $<$<C_COMPILER_ID:GNU>:-Wno-clobbered>)
option(TROUPE_WERROR "Treat warnings as errors" OFF)
if(TROUPE_WERROR)
  list(APPEND TROUPE_WARNINGS -Werror)
endif()

set(TROUPE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
if(TROUPE_SANITIZE)
  add_compile_options(-fsanitize=${TROUPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g -O1)
  add_link_options(-fsanitize=${TROUPE_SANITIZE})
endif()

# Assertions are on wherever there is a sanitizer, as in the tests and the fuzzers.
string(COMPARE NOTEQUAL "${TROUPE_SANITIZE}" "" sanitized)
option(TROUPE_ASSERTIONS "Check what must stay true" ${sanitized})
if(NOT TROUPE_ASSERTIONS)
  add_compile_definitions(NDEBUG)
endif()
