# Run the benchmarks on a quiet machine. --help lists the sections, and how to run one row.
need_to_test libboost-dev libplf-colony-dev time valgrind mono-mcs
need_from_conda_forge entt entt=3.16 ||
    echo "tools/dev: the EnTT column needs micromamba, or EnTT 3.16 on the include path" >&2

build_csharp() {
    local folder=$root/build/bench/csharp
    cmake -S "$root" -B "$folder" -G Ninja -DBUILD_SHARED_LIBS=ON -DPOOLC_BUILD_TOOL=OFF \
        -DCMAKE_C_FLAGS_RELEASE='-O2 -DNDEBUG' >/dev/null
    cmake --build "$folder" --parallel "$jobs" >&2
    mcs -optimize -out:"$folder/runtime/Bench.exe" "$root/tests/bench/Bench.cs" \
        "$root/runtime/bindings/Poolc.cs"
}

# run_preset PRESET [ARGUMENT...]
run_preset() {
    build "$1" poolc_bench
    "$root/build/$1/tests/bench/poolc_bench" "${@:2}"
}

# Each other build of the frame is a preset, so that only those which are asked for are compiled.
sections=() frame_presets=() options=()
argument_count=$#
while (($#)); do
    case $1 in
    frame-clang | frame-O0 | frame-all-O0) frame_presets+=("$1") ;;
    --row | --side)
        options+=("${@:1:2}")
        (($# == 1)) || shift
        ;;
    *) sections+=("$1") ;;
    esac
    shift
done

if ((${#sections[@]} > 0 || ${#frame_presets[@]} == 0)); then
    if [[ ${#sections[@]} == 0 || " ${sections[*]} " == *" csharp "* ]]; then
        build_csharp
    fi
    run_preset bench "${sections[@]}" "${options[@]}"
fi
((argument_count > 0)) || frame_presets=(frame-clang frame-O0 frame-all-O0)
for preset in "${frame_presets[@]}"; do
    [[ $preset != frame-clang ]] || need clang
    run_preset "$preset" "${options[@]}"
done
