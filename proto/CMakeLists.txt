troupe_layer(troupe_proto PkgConfig::msgpack PkgConfig::jansson PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::openssl m)
set_target_properties(troupe_proto PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
