pools:
  - {name: Laser, prefab: laser, maxCount: 2, groups: [world, mixed]}
  - {name: Flag, prefab: flag, maxCount: 2, groups: world}
  - {name: Entity, prefab: entity, maxCount: 2, groups: world}
  - {name: Any, prefab: any, maxCount: 2, groups: world}
  - {name: Off, prefab: unbound, maxCount: disabled, groups: world}
  - {name: Point, prefab: point, maxCount: 2, groups: [mixed, points]}
