foreach(name IN ITEMS add_pools man_page options package)
  poolc_python_test(consumers_${name} test_${name}.py)
endforeach()
