troupe_layer(troupe_record troupe_session troupe_load PkgConfig::sqlite PkgConfig::zstd)
