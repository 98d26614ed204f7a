pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
troupe_layer(troupe_load troupe_systems PkgConfig::yaml PkgConfig::expat PkgConfig::sndfile PkgConfig::zlib PkgConfig::zstd m)
