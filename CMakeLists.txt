cmake_minimum_required(VERSION 3.21)

file(STRINGS runtime/include/poolc/poolc.h poolc_version REGEX "define POOLC_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" poolc_version "${poolc_version}")
project(poolc VERSION ${poolc_version} LANGUAGES C DESCRIPTION "Object pools for games")

option(POOLC_BUILD_TOOL "Build the poolc compiler, which needs libyaml" ON)
option(POOLC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(POOLC_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(POOLC_WERROR "Treat warnings in poolc's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(tools/cmake/poolc-target.cmake)

add_subdirectory(runtime)
if(POOLC_BUILD_TOOL)
  add_subdirectory(tools/poolc)
endif()
if(POOLC_BUILD_TOOL AND POOLC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
