poolc_python_test(frozen_files test_frozen.py)
poolc_c_test(frozen_load test_frozen.c runtime_fixture)
