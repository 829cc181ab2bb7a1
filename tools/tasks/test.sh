# Build and run the tests under AddressSanitizer and UBSan. Arguments go to ctest.
need_to_test git make pkgconf groff-base mono-mcs
build test
cd "$root"
ctest --preset test --parallel "$jobs" "$@"
