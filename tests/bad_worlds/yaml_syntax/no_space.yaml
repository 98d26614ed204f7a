kinds:
  b:
    glyph: x
    color:red
    solid: true
