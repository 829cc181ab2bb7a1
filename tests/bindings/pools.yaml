defaults: {prefab: 弾}
groups: [{name: capped, maxCount: 3}]
pools:
  - {name: 총알, maxCount: 2, prewarm: 1, groups: level}
  - {name: Ranked, maxCount: 1, eviction: priority}
  - {name: Many, maxCount: unlimited}
  - {name: Smoke, maxCount: unlimited, idleTimeout: 2s, groups: [capped, level]}
  - {name: Fire, maxCount: 2, lifetime: 3s, groups: capped}
  - {name: Later, prefab: later, maxCount: disabled}
profiles:
  tight: {pools: [{name: 총알, maxCount: 1}]}
  sure: {pools: [{name: Ranked, eviction: oldest}]}
  swapped: {pools: [{name: Many, maxCount: disabled}, {name: Later, maxCount: 9}]}
