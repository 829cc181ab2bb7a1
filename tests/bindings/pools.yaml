defaults: {prefab: 弾}
pools:
  - {name: 총알, maxCount: 2, prewarm: 1, groups: level}
  - {name: Ranked, maxCount: 1, eviction: priority}
  - {name: Many, maxCount: unlimited}
profiles:
  tight: {pools: [{name: 총알, maxCount: 1}]}
