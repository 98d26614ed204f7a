kinds:
  hero: {glyph: @, color: red}
