if(TARGET shooter)
  poolc_python_test(manual_pages test_manual.py
    "COMPILE_C=${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS}" "RUNTIME=$<TARGET_FILE:poolc::runtime>"
    "GAMES=$<TARGET_FILE_DIR:shooter>")
endif()
