if(NOT TARGET shooter)
  return()
endif()
add_compile_definitions(_XOPEN_SOURCE=700)

poolc_c_test(games_input test_input.c examples_common)
poolc_c_test(games_dungeon test_dungeon.c dungeon_rules)
poolc_c_test(games_shooter test_shooter.c shooter_rules)
poolc_c_test(games_retuning test_retuning.c shooter_rules)
target_compile_definitions(games_retuning PRIVATE POOLC_PATH="$<TARGET_FILE:poolc::poolc>")

poolc_python_test(games_commands test_commands.py
  "TOUR=$<TARGET_FILE:tour>" "SHOOTER=$<TARGET_FILE:shooter>" "DUNGEON=$<TARGET_FILE:dungeon>")
set_tests_properties(games_commands PROPERTIES TIMEOUT 300)
