find_package(PkgConfig REQUIRED)
set(TROUPE_BUNDLED "" CACHE PATH "A folder that scripts/lib/bundled.sh has made, to use in place of the system's libraries")
if(TROUPE_BUNDLED)
  set(ENV{PKG_CONFIG_LIBDIR} ${TROUPE_BUNDLED}/pkgconfig)
  unset(ENV{PKG_CONFIG_PATH})
endif()

# What libtroupe-client links.
pkg_search_module(msgpack REQUIRED IMPORTED_TARGET msgpack-c msgpack)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# What libtroupe links too. A game that has Troupe as a subproject is asked for them only if it links that.
set(need QUIET)
if(PROJECT_IS_TOP_LEVEL)
  set(need REQUIRED)
endif()
set(missing_for_host "")
foreach(module IN ITEMS expat=expat mpg123=libmpg123 sndfile=sndfile sqlite=sqlite3 websockets=libwebsockets
    yaml=yaml-0.1 zlib=zlib zstd=libzstd)
  string(REPLACE = ";" module ${module})
  list(POP_FRONT module name)
  pkg_check_modules(${name} ${need} IMPORTED_TARGET ${module})
  if(NOT ${name}_FOUND)
    list(APPEND missing_for_host missing::${module})
  endif()
endforeach()

# What only the programs link.
if(PROJECT_IS_TOP_LEVEL)
  pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT TROUPE_BUNDLED)
  pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
endif()
