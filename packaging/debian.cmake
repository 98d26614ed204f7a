# The programs, as a Linux system installs them, and their Debian package.
install(TARGETS troupe)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/worlds ${PROJECT_SOURCE_DIR}/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/troupe)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/schema DESTINATION ${CMAKE_INSTALL_DATADIR}/troupe)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE
  ${PROJECT_SOURCE_DIR}/LICENSE.unicode
  DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME troupe)

function(troupe_man_page page)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${page}.1)
  add_custom_command(OUTPUT ${file} DEPENDS troupe COMMAND troupe --manual ${ARGN} > ${file})
  target_sources(man_pages PRIVATE ${file})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

add_custom_target(man_pages ALL)
troupe_man_page(troupe)
troupe_man_page(troupe-client play)
file(GLOB commands CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/server/cli/commands/*.c)
foreach(source IN LISTS commands)
  cmake_path(GET source STEM command)
  troupe_man_page(troupe-${command} ${command})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Troupe authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# libwebsockets opens its libuv part at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libwebsockets-evlib-uv)
