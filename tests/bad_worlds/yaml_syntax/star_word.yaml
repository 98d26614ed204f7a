dialogue:
  c:
    lines:
      - *sighs
