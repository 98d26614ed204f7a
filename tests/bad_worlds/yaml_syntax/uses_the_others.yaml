entities:
  zed: {kind: cook}
  yan: {kind: wizard}
