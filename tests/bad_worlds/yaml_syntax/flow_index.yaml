actions:
  f:
    needs: [awake, trust[ada] > 1]
