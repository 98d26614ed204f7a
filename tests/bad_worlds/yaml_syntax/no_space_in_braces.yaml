entities:
  xi: {title: Xi, kind:wizard}
