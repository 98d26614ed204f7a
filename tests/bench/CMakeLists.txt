# NAME_bench.c is a program. An optional NAME_bench.cmake beside it links its peer.
file(GLOB benchmarks CONFIGURE_DEPENDS *_bench.c)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE troupe_test_support)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)
endforeach()
