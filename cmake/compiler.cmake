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
if(WIN32)
  # Windows 10, with fewer of the names that its headers take for themselves.
  add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOGDI NOMINMAX)
  add_link_options(-Wl,--stack=8388608)
else()
  add_link_options(-Wl,--as-needed)
endif()

# Nothing reads errno after arithmetic, and a square root is then one instruction.
add_compile_options(-fno-math-errno)

# Without this, a prefetch for writing is compiled as one for reading.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-mprfchw)
endif()

set(TROUPE_WARNINGS -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
option(TROUPE_WERROR "Treat warnings as errors" OFF)
if(TROUPE_WERROR)
  list(APPEND TROUPE_WARNINGS -Werror)
endif()

set(TROUPE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
if(TROUPE_SANITIZE)
  add_compile_options(-fsanitize=${TROUPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
  add_link_options(-fsanitize=${TROUPE_SANITIZE})
endif()

# Assertions are on wherever there is a sanitizer, as in the tests and the fuzzers.
string(COMPARE NOTEQUAL "${TROUPE_SANITIZE}" "" sanitized)
option(TROUPE_ASSERTIONS "Check what must stay true" ${sanitized})
if(NOT TROUPE_ASSERTIONS)
  add_compile_definitions(NDEBUG)
endif()
