# Measure the tests' line and branch coverage of the runtime and of the compiler.
need_to_test gcovr
build coverage
cd "$root"
find build/coverage -name '*.gcda' -delete
ctest --test-dir build/coverage --parallel "$jobs" --output-on-failure -R '^(runtime|cli|tune|fuzz|frozen)_' >&2
for part in 'runtime/(src|include)/' tools/poolc/; do
    gcovr --root . --filter "$part" --gcov-ignore-parse-errors --print-summary build/coverage
done
