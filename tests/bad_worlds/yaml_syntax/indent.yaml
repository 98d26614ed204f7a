kinds:
  a:
    glyph: x
   color: red
