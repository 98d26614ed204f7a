troupe_layer(troupe_client troupe_proto PkgConfig::openssl)
target_include_directories(troupe_client PUBLIC include)
set_target_properties(troupe_client PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

# libtroupe-client.so: the same objects, of which it exports only what <troupe/client.h> declares.
add_library(troupe_client_shared SHARED $<TARGET_OBJECTS:troupe_client>)
add_library(Troupe::client ALIAS troupe_client_shared)
target_link_libraries(troupe_client_shared PRIVATE troupe_proto PkgConfig::openssl)
target_link_options(troupe_client_shared PRIVATE -Wl,--exclude-libs,ALL)
target_include_directories(troupe_client_shared INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(troupe_client_shared PROPERTIES
  OUTPUT_NAME troupe-client EXPORT_NAME client LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TroupeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(troupe-client.pc.in troupe-client.pc @ONLY)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Troupe)
install(TARGETS troupe_client_shared EXPORT Troupe)
install(DIRECTORY include/troupe TYPE INCLUDE)
install(EXPORT Troupe NAMESPACE Troupe:: FILE TroupeConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TroupeConfigVersion.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/troupe-client.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Built as a game would build it: against the shared library and its one header.
add_executable(example-engine ${PROJECT_SOURCE_DIR}/examples/engine/engine.c)
target_compile_options(example-engine PRIVATE ${TROUPE_WARNINGS})
target_link_libraries(example-engine PRIVATE Troupe::client)
set_target_properties(example-engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
