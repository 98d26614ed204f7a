troupe_layer(troupe_load troupe_world PkgConfig::yaml PkgConfig::sndfile PkgConfig::openssl PkgConfig::zlib PkgConfig::zstd)
