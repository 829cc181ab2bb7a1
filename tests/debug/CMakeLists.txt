find_program(POOLC_GDB gdb)
enable_language(CXX)
if(NOT POOLC_GDB OR NOT CMAKE_CXX_COMPILER_ID STREQUAL CMAKE_C_COMPILER_ID)
  return()
endif()
string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_C_FLAGS}") # The presets give their sanitizers to C.

poolc_add_pools(debug_pools SOURCES pools.yaml EMBED)
foreach(language c cpp)
  add_executable(debug_game_${language} game.${language})
  poolc_own_target(debug_game_${language})
  target_compile_options(debug_game_${language} PRIVATE -O0 -g)
  target_link_libraries(debug_game_${language} PRIVATE debug_pools)
endforeach()
if(CMAKE_BUILD_TYPE STREQUAL Debug) # The script needs the library's debug information too.
  poolc_python_test(debug_gdb test_gdb.py "GDB=${POOLC_GDB}" "GAMES=${CMAKE_CURRENT_BINARY_DIR}")
endif()
