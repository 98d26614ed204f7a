dialogue:
  b:
    lines:
      - *sighs* Fine.
