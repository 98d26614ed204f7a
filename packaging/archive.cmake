# The archives that need nothing installed: the libraries for Linux, and for Windows the program too.
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/LICENSE.unicode DESTINATION .)
install(DIRECTORY ${TROUPE_BUNDLED}/licences DESTINATION .)

if(NOT WIN32)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME libtroupe-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  return()
endif()

set(dlls libcrypto-3-x64 libexpat libssl-3-x64 sqlite3 vcruntime140 yaml zlib zstd)
list(TRANSFORM dlls REPLACE ".+" "${TROUPE_BUNDLED}/conda/Library/bin/\\0.dll")
install(FILES ${dlls} TYPE BIN)
install(TARGETS troupe)
install(FILES ${PROJECT_BINARY_DIR}/libtroupe.def ${PROJECT_BINARY_DIR}/libtroupe-client.def TYPE LIB)
foreach(folder IN ITEMS examples schema worlds)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} DESTINATION .)
endforeach()
troupe_install_javascript(javascript)
troupe_install_manual(.)

set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_FILE_NAME troupe-${PROJECT_VERSION}-windows-${CMAKE_SYSTEM_PROCESSOR})
