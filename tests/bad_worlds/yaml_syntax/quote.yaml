dialogue:
  e:
    lines:
      - "No," she said.
