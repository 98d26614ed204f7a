troupe_layer(troupe_net troupe_session PkgConfig::websockets PkgConfig::openssl)

# Every file of the built browser viewer is served from the program itself.
set(viewer ${PROJECT_SOURCE_DIR}/client/web/dist)
file(GLOB viewer_files CONFIGURE_DEPENDS LIST_DIRECTORIES false RELATIVE ${viewer} ${viewer}/*)
set(rows "")
foreach(name IN LISTS viewer_files)
  string(MAKE_C_IDENTIFIER viewer_${name} symbol)
  troupe_embed(troupe_net ${symbol} ${viewer}/${name})
  string(APPEND rows " FILE(${symbol}, \"${name}\")")
endforeach()
file(CONFIGURE OUTPUT viewer_files.h CONTENT "#define EACH_VIEWER_FILE(FILE)${rows}\n")
target_include_directories(troupe_net PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
