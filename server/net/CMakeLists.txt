troupe_layer(troupe_net troupe_session PkgConfig::websockets PkgConfig::openssl)
