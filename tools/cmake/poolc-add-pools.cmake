cmake_policy(VERSION 3.21)

set(POOLC_EXECUTABLE "" CACHE FILEPATH "A poolc compiler that runs on this machine")

# Sets `out` to the compiler that the build can run: a path or a target.
function(_poolc_find_compiler out)
  if(POOLC_EXECUTABLE)
    if(NOT EXISTS "${POOLC_EXECUTABLE}" OR IS_DIRECTORY "${POOLC_EXECUTABLE}")
      message(FATAL_ERROR "POOLC_EXECUTABLE is '${POOLC_EXECUTABLE}', which is not a file. "
                          "Set it to the full path of the poolc compiler.")
    endif()
    set(${out} "${POOLC_EXECUTABLE}" PARENT_SCOPE)
  elseif(TARGET poolc::poolc AND NOT CMAKE_CROSSCOMPILING)
    set(${out} "$<TARGET_FILE:poolc::poolc>" PARENT_SCOPE)
  else()
    message(FATAL_ERROR "poolc_add_pools needs a poolc compiler that runs on this machine, and a "
                        "cross build or one with POOLC_BUILD_TOOL=OFF has none. Build poolc for "
                        "this machine, then pass -DPOOLC_EXECUTABLE=/path/to/bin/poolc.")
  endif()
endfunction()

# poolc_add_pools(<name> SOURCES <file>... [PROFILE <name>] [PREFABS <file>] [OUTPUT <path>] [EMBED])
#
# Compiles pool files to <name>.bin, or OUTPUT, in the current binary folder. Linking <name> brings
# poolc::runtime, <name>.h and, with EMBED, <name>_blob. Its POOLC_BLOB property is the blob's path.
function(poolc_add_pools name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED" "PROFILE;PREFABS;OUTPUT" "SOURCES")
  # An empty PROFILE is allowed, so that `PROFILE "${variable}"` can choose the base.
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES PROFILE)
  if(NOT DEFINED arg_SOURCES OR DEFINED arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    list(JOIN ARGV " " given)
    message(FATAL_ERROR "Expected poolc_add_pools(<name> SOURCES <file>... [PROFILE <name>] "
                        "[PREFABS <file>] [OUTPUT <path>] [EMBED]), but got: ${given}")
  endif()
  # find_package's targets are seen only below the folder that called it.
  if(NOT TARGET poolc::runtime)
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/poolc-targets.cmake")
  endif()
  _poolc_find_compiler(compiler)

  set(blob "${name}.bin")
  if(DEFINED arg_OUTPUT)
    set(blob "${arg_OUTPUT}")
  endif()
  cmake_path(ABSOLUTE_PATH blob BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(GET blob PARENT_PATH blob_folder)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.poolc")
  set(fresh_header "${folder}/${name}.h")
  set(header "${folder}/include/${name}.h")
  file(MAKE_DIRECTORY "${folder}/include")

  set(inputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND inputs "${source}")
  endforeach()
  set(arguments ${inputs} -o "${blob}" --header "${fresh_header}")
  if(NOT "${arg_PROFILE}" STREQUAL "")
    list(APPEND arguments --profile "${arg_PROFILE}")
  endif()
  if(DEFINED arg_PREFABS)
    cmake_path(ABSOLUTE_PATH arg_PREFABS NORMALIZE)
    list(APPEND arguments --prefabs "${arg_PREFABS}")
    list(APPEND inputs "${arg_PREFABS}")
  endif()
  set(embedded "")
  if(arg_EMBED)
    set(embedded "${folder}/${name}.c")
    if(NOT CMAKE_C_COMPILER_LOADED)
      string(APPEND embedded pp)
    endif()
    list(APPEND arguments --embed "${embedded}")
  endif()

  add_custom_command(OUTPUT "${blob}" "${fresh_header}" ${embedded}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${blob_folder}" "${folder}"
    COMMAND "${compiler}" compile ${arguments}
    DEPENDS "${compiler}" ${inputs}
    COMMENT "Compiling pools ${name}" VERBATIM)
  # The game includes a copy that keeps its date while the set of names stays the same. As part of
  # the rule above, that old date would make Make run the compiler on every build.
  add_custom_command(OUTPUT "${header}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${fresh_header}" "${header}"
    DEPENDS "${fresh_header}"
    COMMENT "" VERBATIM)

  if(arg_EMBED)
    add_library(${name} STATIC "${embedded}" "${header}")
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  else()
    add_library(${name} INTERFACE "${header}")
  endif()
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}/include>")
  target_link_libraries(${name} INTERFACE poolc::runtime)
  set_target_properties(${name} PROPERTIES POOLC_BLOB "${blob}")
endfunction()
