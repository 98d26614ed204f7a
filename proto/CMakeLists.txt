troupe_layer(troupe_proto PkgConfig::msgpack PkgConfig::jansson PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::openssl m)
