groups:
  - {name: all, maxCount: 200}
pools:
  - {name: Enemy, prefab: enemy, maxCount: 2, lifetime: 1s, groups: all}
  - {name: Crate, prefab: crate, maxCount: unlimited, groups: all}
