troupe_layer(troupe_load troupe_systems PkgConfig::yaml PkgConfig::expat PkgConfig::sndfile PkgConfig::mpg123 PkgConfig::zlib PkgConfig::zstd m)
