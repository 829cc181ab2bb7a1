enable_language(CXX)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL CMAKE_C_COMPILER_ID)
  return()
endif()
# The presets give their sanitizers to C, and these tests must link with that runtime.
string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_C_FLAGS}")
if(CMAKE_C_FLAGS MATCHES "sanitize=address")
  string(APPEND CMAKE_CXX_FLAGS " -O0") # It compiles three times as fast.
endif()
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast>)

poolc_add_pools(cpp_pools SOURCES pools.yaml EMBED)
poolc_add_pools(cpp_edited SOURCES pools.yaml PROFILE edited EMBED)
add_compile_definitions(BLOB_PATH="$<TARGET_PROPERTY:cpp_pools,POOLC_BLOB>")

poolc_c_test(runtime_cpp_lives test_lives.cpp cpp_pools cpp_edited)

poolc_c_test(runtime_cpp_types test_types.cpp cpp_pools cpp_edited)
target_sources(runtime_cpp_types PRIVATE other_unit.cpp)
target_compile_options(runtime_cpp_types PRIVATE -fno-exceptions -fno-rtti)

poolc_c_test(runtime_cpp_zeros test_zeros.cpp cpp_pools cpp_edited)

poolc_add_pools(cpp_bases SOURCES bases.yaml EMBED)
poolc_c_test(runtime_cpp_bases test_bases.cpp cpp_bases cpp_pools cpp_edited)
target_compile_options(runtime_cpp_bases PRIVATE -fno-exceptions -fno-rtti)

find_package(Threads REQUIRED)
poolc_c_test(runtime_cpp_safety test_safety.cpp cpp_pools cpp_edited Threads::Threads)

add_library(cpp_plugin SHARED plugin.cpp)
poolc_own_target(cpp_plugin)
target_link_libraries(cpp_plugin PRIVATE poolc::runtime)
set_target_properties(cpp_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
poolc_c_test(runtime_cpp_any test_any.cpp cpp_pools cpp_edited cpp_plugin)
foreach(target cpp_plugin runtime_cpp_any)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti)
endforeach()

poolc_python_test(cpp_header test_header.py "CXX=${CMAKE_CXX_COMPILER}")
poolc_python_test(cpp_clang test_clang.py "UTHASH=${PROJECT_BINARY_DIR}/runtime/uthash")

set(frozen ${PROJECT_SOURCE_DIR}/tests/data/frozen/snapshot-v1-cpp)
poolc_add_pools(cpp_frozen SOURCES ${frozen}/pools.yaml EMBED)
poolc_c_test(runtime_cpp_frozen test_frozen.cpp cpp_frozen cpp_pools cpp_edited)
target_compile_definitions(runtime_cpp_frozen PRIVATE FROZEN_SNAPSHOT="${frozen}/game.snapshot")
