world:
  title: Inn
  clock: real
