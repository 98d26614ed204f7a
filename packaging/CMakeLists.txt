# What `cmake --install` and `cpack` ship beside the libraries and the terminal client, which have their own rules.
install(TARGETS troupe)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/worlds ${PROJECT_SOURCE_DIR}/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/troupe)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/schema DESTINATION ${CMAKE_INSTALL_DATADIR}/troupe)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE
  ${PROJECT_SOURCE_DIR}/LICENSE.unicode
  DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME troupe)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TroupeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Troupe)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/client/lib/include/troupe TYPE INCLUDE)
install(EXPORT Troupe NAMESPACE Troupe:: FILE TroupeConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TroupeConfigVersion.cmake DESTINATION ${package_folder})

function(troupe_pkg_config library description)
  file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(library.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

troupe_pkg_config(troupe-client "The C client of a Troupe server")
troupe_pkg_config(troupe "Troupe inside a game's own process")

# Built as a game would build it: against a shared library and its headers.
function(troupe_example name library)
  add_executable(example-${name} ${PROJECT_SOURCE_DIR}/examples/${name}/${name}.c)
  target_compile_options(example-${name} PRIVATE ${TROUPE_WARNINGS})
  target_link_libraries(example-${name} PRIVATE ${library} m)
  set_target_properties(example-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endfunction()

troupe_example(engine Troupe::client)
troupe_example(embedded Troupe::troupe)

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
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# libwebsockets opens its libuv part at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libwebsockets-evlib-uv)
include(CPack)
