enable_language(CXX)
find_path(POOLC_IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui)
find_library(POOLC_IMGUI_LIBRARY imgui)
if(NOT POOLC_IMGUI_INCLUDE_DIR OR NOT POOLC_IMGUI_LIBRARY OR NOT TARGET shooter_rules
   OR NOT CMAKE_CXX_COMPILER_ID STREQUAL CMAKE_C_COMPILER_ID)
  message(STATUS "The inspector is not tested without Dear ImGui (Debian: libimgui-dev)")
  return()
endif()
# The presets give their sanitizers to C, and these programs must link with that runtime.
string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_C_FLAGS}")
include_directories(SYSTEM ${POOLC_IMGUI_INCLUDE_DIR})
# Debian's build leaves its font code to stb's library.
find_library(POOLC_STB_LIBRARY stb)
link_libraries(${POOLC_IMGUI_LIBRARY} $<$<BOOL:${POOLC_STB_LIBRARY}>:${POOLC_STB_LIBRARY}>)

poolc_add_pools(inspected_pools SOURCES pools.yaml EMBED)
poolc_add_pools(inspected_more SOURCES more.yaml pools.yaml EMBED)
poolc_c_test(inspector test_inspector.cpp inspected_pools inspected_more)

set(page ${PROJECT_SOURCE_DIR}/docs/live.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "// inspect.h[^`]*" example "${text}")
file(CONFIGURE OUTPUT inspect.h CONTENT "${example}")
target_include_directories(inspector PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# It draws docs/images/inspector.png.
add_executable(inspector_picture picture.cpp)
poolc_own_target(inspector_picture)
target_link_libraries(inspector_picture PRIVATE shooter_rules)
