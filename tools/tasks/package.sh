# Build the archives: poolc, the drop-in, and those for Windows and Unity: package [--no-unity] [FOLDER].
need_to_build
with_unity=true
if [[ ${1:-} == --no-unity ]]; then
    with_unity=false
    shift
fi
if (($# > 1)) || [[ ${1:-} == -* ]]; then
    echo "usage: tools/dev package [--no-unity] [FOLDER]; the default folder is build/dist" >&2
    exit 2
fi
if $with_unity && [[ $(uname -sm) != "Linux x86_64" || ! -f /etc/debian_version ]]; then
    echo "tools/dev: leaving out the archives for Windows and Unity, which need Debian on x86-64" >&2
    with_unity=false
fi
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

# write_zip FOLDER NAME
write_zip() {
    (cd "$stage" && cmake -E tar cf "$2.zip" --format=zip "$1")
    mv "$stage/$2.zip" "$dist"
    echo "$dist/$2.zip"
}

# MinGW's library would not link with MSVC, so this has the drop-in in its place.
windows=$release-windows-x86_64
package_for_windows() {
    build_for_windows "$stage/windows" -DBUILD_SHARED_LIBS=ON
    mkdir -p "$stage/$windows/bin"
    x86_64-w64-mingw32-strip -o "$stage/$windows/bin/poolc.exe" "$stage/windows/bin/poolc.exe"
    cp -r "$stage/poolc" "$licences"/* "$stage/$windows"
    cp /usr/share/doc/mingw-w64-common/copyright "$stage/$windows/mingw-w64-LICENSE.txt"
    write_zip "$windows" "$windows"
}

package_for_unity() {
    local folder=$stage/Poolc
    cmake -S "$root" -B "$stage/linux" -G Ninja --log-level=WARNING -DBUILD_SHARED_LIBS=ON \
        -DPOOLC_BUILD_TOOL=OFF >&2
    cmake --build "$stage/linux" --parallel "$jobs" >&2

    # Unity takes a library's processor from its folder's name, and ignores a name that ends in ~.
    mkdir -p "$folder/Plugins/x86_64" "$folder/Tools~"
    cp "$root"/runtime/bindings/* "$folder"
    strip -o "$folder/Plugins/x86_64/libpoolc.so" "$stage/linux/runtime/libpoolc.so"
    x86_64-w64-mingw32-strip -o "$folder/Plugins/x86_64/poolc.dll" "$stage/windows/runtime/poolc.dll"
    cp "$stage/$binary/bin/poolc" "$stage/$windows"/{bin/poolc.exe,*.txt} "$folder/Tools~"
    write_zip Poolc "$release-unity"
}

if $with_unity; then
    package_for_windows
    package_for_unity
fi
