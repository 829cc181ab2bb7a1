# The pools that game.snapshot was saved with. tests/frozen/test_snapshot.c says what it holds.
groups:
  - {name: effects, maxCount: 5}
pools:
  - {name: Bullet, prefab: bytes, maxCount: 5, eviction: priority, lifetime: 2s}
  - {name: Spark, prefab: initial, maxCount: unlimited, idleTimeout: 1s, groups: effects}
  - {name: 소리, prefab: lives, maxCount: 4, prewarm: 3, priority: 1, groups: effects}
  - {name: Rain, prefab: bytes, maxCount: disabled}
