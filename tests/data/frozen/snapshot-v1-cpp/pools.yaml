# The pools that game.snapshot was saved with, by the C++ layer of poolc 0.2.0.
# tests/cpp/test_frozen.cpp has its types, and says what it holds.
pools:
  - {name: Ship, prefab: ship, maxCount: 4}
  - {name: Tag, prefab: tag, maxCount: 4}
