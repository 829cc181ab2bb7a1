# yaml-language-server: $schema=poolc.schema.json
# The tiles of a dungeon. Each variant is a pool, which the game picks at random from its group.
# Reaching the exit clears the group `level`, and the next board reuses the same instances.
defaults:
  maxCount: unlimited
pools:
  - {name: Floor1, prefab: floors/1, prewarm: 8, groups: [level, floors]}
  - {name: Floor2, prefab: floors/2, prewarm: 8, groups: [level, floors]}
  - {name: Floor3, prefab: floors/3, prewarm: 8, groups: [level, floors]}
  - {name: Floor4, prefab: floors/4, prewarm: 8, groups: [level, floors]}
  - {name: Floor5, prefab: floors/5, prewarm: 8, groups: [level, floors]}
  - {name: Floor6, prefab: floors/6, prewarm: 8, groups: [level, floors]}
  - {name: Floor7, prefab: floors/7, prewarm: 8, groups: [level, floors]}
  - {name: Floor8, prefab: floors/8, prewarm: 8, groups: [level, floors]}

  - {name: OuterWall1, prefab: outer_walls/1, prewarm: 12, groups: [level, outerWalls]}
  - {name: OuterWall2, prefab: outer_walls/2, prewarm: 12, groups: [level, outerWalls]}
  - {name: OuterWall3, prefab: outer_walls/3, prewarm: 12, groups: [level, outerWalls]}

  - {name: Wall1, prefab: walls/1, prewarm: 3, groups: [level, walls]}
  - {name: Wall2, prefab: walls/2, prewarm: 3, groups: [level, walls]}
  - {name: Wall3, prefab: walls/3, prewarm: 3, groups: [level, walls]}

  - {name: Fruit, prefab: food/fruit, prewarm: 2, groups: [level, food]}
  - {name: Soda, prefab: food/soda, prewarm: 2, groups: [level, food]}

  - {name: Zombie, prefab: enemies/zombie, prewarm: 1, groups: [level, enemies]}
  - {name: Vampire, prefab: enemies/vampire, prewarm: 1, groups: [level, enemies]}

  - {name: Exit, prefab: exit, prewarm: 1, groups: [level, exits]}
