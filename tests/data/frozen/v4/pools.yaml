# play.trace was recorded with these pools, and without lifting their limits.
groups:
  - {name: effects, maxCount: 3}
pools:
  - {name: Shot, prefab: sure, maxCount: 1}
  - {name: Smoke, prefab: 48/16, maxCount: 9, groups: effects}
  - {name: Decal, prefab: 8, maxCount: 9}
