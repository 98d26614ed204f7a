troupe_layer(troupe_proto PkgConfig::msgpack PkgConfig::jansson PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::openssl
  PkgConfig::uv m)
if(WIN32)
  target_compile_options(troupe_proto PUBLIC -include ${CMAKE_CURRENT_SOURCE_DIR}/base/platform/glibc.h)
  target_include_directories(troupe_proto PUBLIC base/platform/windows)
endif()
