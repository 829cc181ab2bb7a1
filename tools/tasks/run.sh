# Compile config/shooter.yaml and take a short tour of its pools.
if (($#)); then
    echo "usage: tools/dev run" >&2
    exit 2
fi
need_to_build
build release poolc tour
cd "$root"

show() {
    echo "\$ $*"
    "$@"
}

show build/release/bin/poolc compile config/shooter.yaml -o build/release/shooter.bin
show build/release/runtime/examples/tour build/release/shooter.bin
