# The pools of a vertical shooter.
defaults:
  prewarm: all
pools:
  - name: EnemyL
    prefab: enemies/large
    maxCount: 20
    eviction: none
  - name: EnemyM
    prefab: enemies/medium
    maxCount: 20
    eviction: none
  - name: EnemyS
    prefab: enemies/small
    maxCount: 20
    eviction: none
  - name: ItemCoin
    prefab: items/coin
    maxCount: 20
    eviction: none
  - name: ItemPower
    prefab: items/power
    maxCount: 20
    eviction: none
  - name: ItemBoom
    prefab: items/boom
    maxCount: 20
    eviction: none
  - name: BulletPlayerA
    prefab: bullets/player_a
    maxCount: 20
    eviction: oldest
  - name: BulletPlayerB
    prefab: bullets/player_b
    maxCount: 20
    eviction: oldest
  - name: BulletEnemyA
    prefab: bullets/enemy_a
    maxCount: 20
    eviction: oldest
  - name: BulletEnemyB
    prefab: bullets/enemy_b
    maxCount: 20
    eviction: oldest
