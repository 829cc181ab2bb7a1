# Writes the runtime as poolc.c and poolc.h, beside the C++ headers, uthash.h and its licence:
#   cmake -DOUTPUT=folder -DUTHASH=/usr/include/uthash.h -P poolc-drop-in.cmake
cmake_minimum_required(VERSION 3.21)

if(NOT OUTPUT OR NOT EXISTS "${UTHASH}")
  message(FATAL_ERROR "Pass -DOUTPUT=folder and -DUTHASH=path/to/uthash.h before -P.")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/poolc-glob.cmake")
cmake_path(SET runtime NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../runtime")

# Appends a file to `joined`, with each "quoted" include replaced by its text the first time.
# Both `name` and the includes are relative to `folder`, also in a file that is in a subfolder.
function(append_file folder name)
  if(name IN_LIST seen)
    return()
  endif()
  list(APPEND seen "${name}")
  file(READ "${folder}/${name}" text)
  string(APPEND joined "\n// ======== ${name} ========\n")
  while(text MATCHES "#include \"([^\"]+)\"[^\n]*\n(.*)")
    set(included "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    string(FIND "${text}" "${CMAKE_MATCH_0}" start)
    string(SUBSTRING "${text}" 0 ${start} before)
    string(APPEND joined "${before}")
    append_file("${folder}" "${included}")
    set(text "${rest}")
  endwhile()
  set(joined "${joined}${text}" PARENT_SCOPE)
  set(seen "${seen}" PARENT_SCOPE)
endfunction()

# The drop-in's files are in one folder, and find each other without an include path.
function(write_output name text)
  string(REGEX REPLACE "#include <poolc/([^>]+)>" "#include \"\\1\"" text "${text}")
  string(REPLACE "#include <uthash.h>" "#include \"uthash.h\"" text "${text}")
  file(WRITE "${OUTPUT}/${name}" "${text}")
endfunction()

function(write_joined folder name)
  set(joined "// The poolc runtime, generated from its sources.\n")
  append_file("${folder}" "${name}")
  write_output("${name}" "${joined}")
endfunction()

write_joined("${runtime}/include/poolc" poolc.h)
write_joined("${runtime}/src" poolc.c)

poolc_glob(cpp_headers IN "${runtime}/include/poolc" *.hpp)
foreach(name IN LISTS cpp_headers)
  file(READ "${runtime}/include/poolc/${name}" text)
  write_output("${name}" "${text}")
endforeach()

# The licence is the header's opening comment.
file(READ "${UTHASH}" uthash)
if(NOT uthash MATCHES "^/\\*\n(Copyright.*SUCH DAMAGE\\.\n)")
  message(FATAL_ERROR "${UTHASH} does not open with uthash's licence.")
endif()
file(WRITE "${OUTPUT}/uthash-LICENSE.txt" "${CMAKE_MATCH_1}")
file(WRITE "${OUTPUT}/uthash.h" "${uthash}")
