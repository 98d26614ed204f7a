# What `cmake --install` and `cpack` ship beside the libraries and the terminal client, which have their own rules.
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

function(troupe_install_manual destination)
  install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])\nset(destination [[${destination}]])")
  install(SCRIPT manual.cmake)
endfunction()

# The package for npm. It is committed as built, so that packaging needs no Node.
function(troupe_install_javascript destination)
  set(package ${PROJECT_SOURCE_DIR}/client/web/protocol)
  install(DIRECTORY ${package}/lib DESTINATION ${destination})
  install(FILES ${package}/package.json ${package}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${destination})
endfunction()

if(TROUPE_BUNDLED)
  include(archive.cmake)
else()
  include(debian.cmake)
endif()
set(CPACK_STRIP_FILES ON)
include(CPack)
