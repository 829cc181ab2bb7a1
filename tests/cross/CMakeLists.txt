# `tools/dev cross` builds this folder for each platform, as a game that includes poolc.
if(NOT TARGET poolc::runtime)
  cmake_minimum_required(VERSION 3.21)
  project(poolc_cross C)
  add_subdirectory(../.. poolc)
endif()

poolc_add_pools(cross_pools SOURCES pools.yaml EMBED)
poolc_add_pools(cross_tight SOURCES pools.yaml PROFILE tight OUTPUT tight-弾.bin)
add_executable(cross_script script.c)
poolc_own_target(cross_script)
target_link_libraries(cross_script PRIVATE cross_pools)
add_dependencies(cross_script cross_tight)
add_test(NAME cross_script COMMAND cross_script)
