# What find_package(poolc) reads: poolc::runtime, poolc::poolc if it was built, and poolc_add_pools.
include("${CMAKE_CURRENT_LIST_DIR}/poolc-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/poolc-add-pools.cmake")
