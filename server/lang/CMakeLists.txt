troupe_layer(troupe_lang troupe_proto m)
