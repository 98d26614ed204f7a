pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_compile_options(-Wall)
add_compile_definitions(TROUPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(troupe_test_support STATIC ${support})
target_link_libraries(troupe_test_support PUBLIC troupe_cli troupe_embedded troupe_term PkgConfig::cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE troupe_test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 600)
endforeach()

# Debian's python3-* packages are installed for the system's interpreter only.
find_program(TROUPE_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)
file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(source IN LISTS e2e_tests)
  cmake_path(GET source STEM name)
  add_test(NAME ${name} COMMAND ${TROUPE_PYTHON} -B -m pytest -q -p no:cacheprovider ${source})
  set_tests_properties(${name} PROPERTIES LABELS e2e TIMEOUT 600 ENVIRONMENT TROUPE_BUILD=${PROJECT_BINARY_DIR})
endforeach()

file(GLOB web_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/client/web/tests/*.test.js)
foreach(path IN LISTS web_tests)
  get_filename_component(name ${path} NAME_WE)
  add_test(NAME web_${name} COMMAND node --test ${path})
  set_tests_properties(web_${name} PROPERTIES LABELS e2e TIMEOUT 600 ENVIRONMENT TROUPE_BUILD=${PROJECT_BINARY_DIR})
endforeach()

# The longest start first, so that none is left to run alone at the end.
set_tests_properties(pinned_test plan_property_test save_test test_library test_patches web_playing web_viewer
  PROPERTIES COST 60)

add_subdirectory(bench)
add_subdirectory(fuzz)
