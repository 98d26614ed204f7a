actions:
  a:
    tell: She said: go away
