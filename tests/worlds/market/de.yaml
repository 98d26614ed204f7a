# The German translation.
world: {title: {de: Markttag}}
entities:
  square: {title: {de: Marktplatz}}
  mill: {title: {de: Mühle}}
  bakery: {title: {de: Backstube}}
  cottages: {title: {de: Siedlung}}
  bread: {title: {de: Brot}}
  fish: {title: {de: Fisch}}
  bread_stall: {title: {de: Brotstand}}
  fish_stall: {title: {de: Fischstand}}
  berta: {title: {de: Berta}}
  finn: {title: {de: Finn}}
  milo: {title: {de: Milo}}
  rosa: {title: {de: Rosa}}
  paul: {title: {de: Paul}}
actions:
  walk:
    verbs: {de: [gehe zu $to, gehe zur $to, gehe zum $to]}
    tell: {de: $self geht Richtung $to.}
    needs: {else: {de: Da bist du schon.}}
  buy_flour: {tell: {de: $self kauft einen Sack Mehl.}}
  open_up: {tell: {de: $self öffnet den $stall.}}
  shut: {tell: {de: $self schließt den $stall.}}
  shop: {tell: {de: $self kauft $s.sells für $paid.}}
  buy:
    verbs: {de: [kaufe $g]}
    tell: {de: "$self kauft $g für $paid."}
dialogue:
  closed: {lines: {de: [Komm zwischen $stall.opens und $stall.closes Uhr an meinen Stand.]}}
  sulk: {lines: {de: [Für dich gilt der volle Preis.]}}
  pitch:
    lines: {de: ["$stall.sells, ganz frisch, $stall.price Taler!"]}
    choices:
      polite: {text: {de: "Geht es einen Taler billiger?"}}
      rude: {text: {de: Das ist Wucher!}}
      browse: {text: {de: Ich schaue nur.}}
  counter:
    lines: {de: ["Für dich $(stall.price - other.discount[stall])."]}
    choices:
      deal: {text: {de: Abgemacht.}}
      push: {text: {de: "Noch einen weniger?"}}
  last_word: {lines: {de: ["$(stall.price - other.discount[stall]), mein letztes Wort."]}}
  insulted: {lines: {de: [Dann kauf woanders!]}}
