kinds: {box: {}}
entities:
  outer: {kind: box, at: inner}
  inner: {kind: box, at: outer}
