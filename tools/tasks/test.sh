# Build and run the tests under AddressSanitizer and UBSan. Arguments go to ctest.
need_to_test clang libclang-rt-dev git make pkgconf groff-base mono-mcs gdb libimgui-dev
build test
build test-fast-paths runtime_tests
cd "$root"
# Under AddressSanitizer every pool takes the library's path, so the runtime is also tested without it.
ctest --preset test-fast-paths --parallel "$jobs" "$@"
ctest --preset test --parallel "$jobs" "$@"
