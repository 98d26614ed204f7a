troupe_layer(troupe_client troupe_proto PkgConfig::openssl)
