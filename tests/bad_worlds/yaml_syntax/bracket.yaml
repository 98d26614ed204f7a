dialogue:
  d:
    lines:
      - [laughs] Fine.
