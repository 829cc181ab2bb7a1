pools:
  - {name: Bullet, prefab: bullet, maxCount: 3}
  - {name: Effect, prefab: effect, maxCount: unlimited}
