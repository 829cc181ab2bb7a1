poolc_runtime_library(rebind_shared_runtime SHARED)
poolc_add_pools(rebind_pools SOURCES pools.yaml EMBED)

add_executable(rebind_host host.c)
poolc_own_target(rebind_host)
target_compile_definitions(rebind_host PRIVATE _GNU_SOURCE)
target_link_libraries(rebind_host PRIVATE ${CMAKE_DL_LIBS})

# The game's library, in a test whose name ends with `name`.
function(poolc_rebind_test name source runtime)
  add_library(rebind_${name} MODULE ${source})
  poolc_own_target(rebind_${name})
  target_link_libraries(rebind_${name} PRIVATE ${runtime} rebind_pools)
  add_test(NAME rebind_${name} COMMAND rebind_host $<TARGET_FILE:rebind_${name}> ${ARGN})
endfunction()

poolc_rebind_test(with_poolc_inside game.c poolc::runtime)
poolc_rebind_test(with_poolc_shared game.c rebind_shared_runtime $<TARGET_FILE:rebind_shared_runtime>)

enable_language(CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL CMAKE_C_COMPILER_ID)
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_C_FLAGS}") # The presets give their sanitizers to C.
  poolc_rebind_test(with_cpp_prefabs game.cpp poolc::runtime)
endif()
