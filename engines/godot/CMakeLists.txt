# Builds the add-on's library, which has libtroupe inside, into addons/troupe/bin.
set(header ${CMAKE_CURRENT_BINARY_DIR}/gdextension_interface.h)
add_custom_command(OUTPUT ${header} COMMAND ${TROUPE_GODOT} --headless --quiet --dump-gdextension-interface)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(troupe_godot MODULE ${sources} ${header})
target_include_directories(troupe_godot SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(troupe_godot PRIVATE ${TROUPE_WARNINGS})
target_link_libraries(troupe_godot PRIVATE troupe_embedded)
target_link_options(troupe_godot PRIVATE -Wl,--exclude-libs,ALL -Wl,--gc-sections)
set_target_properties(troupe_godot PROPERTIES C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/addons/troupe/bin)
