troupe_layer(troupe_space troupe_sim)
