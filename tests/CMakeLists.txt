find_path(POOLC_CMOCKA_INCLUDE_DIR cmocka.h)
find_library(POOLC_CMOCKA_LIBRARY cmocka)
find_program(POOLC_PYTHON python3 HINTS /usr/bin)
if(NOT POOLC_CMOCKA_INCLUDE_DIR OR NOT POOLC_CMOCKA_LIBRARY OR NOT POOLC_PYTHON)
  message(FATAL_ERROR "The tests need cmocka and Python 3 (Debian: libcmocka-dev, python3, "
                      "python3-jsonschema, python3-xxhash, python3-yaml). "
                      "Install them, or pass -DPOOLC_BUILD_TESTS=OFF.")
endif()

add_custom_target(runtime_tests)

# A cmocka program. The arguments after its source are libraries to link. One whose name starts with
# runtime_ is also run by the test-fast-paths preset.
function(poolc_c_test name source)
  add_executable(${name} ${source})
  poolc_own_target(${name})
  target_include_directories(${name} SYSTEM PRIVATE ${POOLC_CMOCKA_INCLUDE_DIR})
  target_link_libraries(${name} PRIVATE ${ARGN} ${POOLC_CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
  if(name MATCHES "^runtime_")
    add_dependencies(runtime_tests ${name})
    set_tests_properties(${name} PROPERTIES LABELS runtime)
  endif()
endfunction()

# A unittest file. It finds the compiler in $POOLC; the arguments after it are more NAME=value.
function(poolc_python_test name source)
  add_test(NAME ${name} COMMAND ${POOLC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  set(environment "POOLC=$<TARGET_FILE:poolc::poolc>" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests" ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

poolc_glob(suites */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
