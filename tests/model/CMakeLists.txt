add_library(runtime_script STATIC model.c script.c)
poolc_own_target(runtime_script)
target_include_directories(runtime_script PUBLIC .)
target_link_libraries(runtime_script PUBLIC poolc_compiler)

poolc_c_test(runtime_model test_model.c runtime_script)
