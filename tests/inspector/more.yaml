pools:
  - {name: Added, prefab: p, maxCount: disabled}
