groups:
  - {name: effects, maxCount: 50}
pools:
  - {name: Shot, prefab: p, maxCount: 3, groups: [level, effects]}
  - {name: "Decal%d", prefab: p, maxCount: 2, expectFull: true}
  - {name: Crate, prefab: p, maxCount: unlimited}
