troupe_layer(troupe_record troupe_session troupe_load PkgConfig::sqlite PkgConfig::zstd PkgConfig::xxhash)
troupe_embed(troupe_record RECORDING_FORMAT_1 ${PROJECT_SOURCE_DIR}/schema/001_recording.sql)
troupe_embed(troupe_record RECORDING_FORMAT_2 ${PROJECT_SOURCE_DIR}/schema/002_counts.sql)
troupe_embed(troupe_record RECORDING_FORMAT_3 ${PROJECT_SOURCE_DIR}/schema/003_streams.sql)
