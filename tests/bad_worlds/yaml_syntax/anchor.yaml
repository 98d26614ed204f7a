kinds:
  p: &base {glyph: x}
