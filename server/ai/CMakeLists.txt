troupe_layer(troupe_ai troupe_sim)
