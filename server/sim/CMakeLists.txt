troupe_layer(troupe_sim troupe_world)
