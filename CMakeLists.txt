cmake_minimum_required(VERSION 3.21)

file(STRINGS runtime/include/poolc/poolc.h poolc_version REGEX "define POOLC_VERSION ")
string(REGEX MATCH "([0-9]+\\.[0-9]+)\\.[0-9]+" poolc_version "${poolc_version}")
set(poolc_minor_version ${CMAKE_MATCH_1})

# In a subfolder, project(VERSION) would become the version of a game that states none.
set(version_arguments "")
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(version_arguments VERSION ${poolc_version})
endif()
project(poolc ${version_arguments} LANGUAGES C DESCRIPTION "Object pools for games")

include(tools/cmake/poolc-glob.cmake)
include(tools/cmake/poolc-dependencies.cmake)
include(tools/cmake/poolc-target.cmake)
include(tools/cmake/poolc-add-pools.cmake)

# It is not cached, so that the default follows a POOLC_EXECUTABLE that is set later.
if(NOT DEFINED POOLC_BUILD_TOOL AND NOT CMAKE_CROSSCOMPILING AND NOT POOLC_EXECUTABLE)
  set(POOLC_BUILD_TOOL ON)
endif()
set(can_test OFF)
if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(can_test ON)
endif()
option(POOLC_BUILD_TESTS "Build the tests, which need Linux" ${can_test})
option(POOLC_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(POOLC_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(POOLC_WERROR "Treat warnings in poolc's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

# The compiler comes first: poolc_add_pools looks for its target in the runtime's examples.
if(POOLC_BUILD_TOOL)
  add_subdirectory(tools/poolc)
endif()
add_subdirectory(runtime)
if(POOLC_BUILD_TESTS AND POOLC_BUILD_TOOL AND NOT CMAKE_CROSSCOMPILING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(POOLC_INSTALL)
  include(tools/cmake/poolc-install.cmake)
endif()
