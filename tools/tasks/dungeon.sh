# Play the dungeon in the terminal. See --help.
need_to_build
build release dungeon
exec "$root/build/release/runtime/examples/dungeon" "$@"
