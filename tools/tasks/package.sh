# Build a relocatable archive and the drop-in runtime in build/dist, or in the folder given.
need_to_build
dist=${1:-$root/build/dist}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

cached() {
    sed -n "s/^$1:[A-Z]*=//p" "$stage/build/CMakeCache.txt"
}

# libyaml is linked statically, so that the archive needs only the C library.
cmake -S "$root" -B "$stage/build" -G Ninja --log-level=WARNING -DCMAKE_INSTALL_LIBDIR=lib \
    -DPOOLC_BUILD_TESTS=OFF -DPOOLC_BUILD_EXAMPLES=OFF \
    -DPOOLC_YAML_LIBRARY="$(cc -print-file-name=libyaml.a)" >&2
cmake --build "$stage/build" --parallel "$jobs" >&2
release=poolc-$(cached CMAKE_PROJECT_VERSION)
binary=$release-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
cmake --install "$stage/build" --strip --prefix "$stage/$binary" >&2
cmake -DOUTPUT="$stage/poolc" -DUTHASH="$(cached POOLC_UTHASH_INCLUDE_DIR)/uthash.h" \
    -P "$root/tools/cmake/poolc-drop-in.cmake"

licences=$stage/$binary/share/doc/poolc
mkdir -p "$licences" "$dist"
cp "$stage/poolc/uthash-LICENSE.txt" "$licences"
cp "${LIBYAML_LICENSE:-/usr/share/doc/libyaml-dev/copyright}" "$licences/libyaml-LICENSE.txt"

for archive in "$binary:$binary" "$release-drop-in:poolc"; do
    tar -czf "$dist/${archive%:*}.tar.gz" --owner=0 --group=0 -C "$stage" "${archive#*:}"
    echo "$dist/${archive%:*}.tar.gz"
done
