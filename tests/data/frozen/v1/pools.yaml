# Format version 1, with every key. Never edit the files in this folder.
x-brief: &brief
  lifetime: 2.5s
defaults:
  groups: level
pools:
  - name: Bullet
    prefab: bullets/player
    maxCount: 2
    eviction: oldest
    prewarm: all
    groups: [level, bullets]
    <<: *brief
  - name: Spark
    prefab: 1001
    maxCount: 3
    eviction: priority
    prewarm: 1
    idleTimeout: 500ms
  - name: Coin
    prefab: "아이템/동전"
    maxCount: 1
    eviction: none
    groups: []
---
pools:
  - {name: Tile, prefab: tile, maxCount: unlimited, prewarm: 4, lifetime: never}
  - {name: Rain, prefab: rain, maxCount: disabled}
profiles:
  mobile:
    pools:
      - {name: Bullet, maxCount: 1}
      - {name: Tile, maxCount: disabled}
