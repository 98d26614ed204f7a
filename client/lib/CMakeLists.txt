troupe_layer(troupe_client troupe_proto PkgConfig::openssl)
target_include_directories(troupe_client PUBLIC include)
troupe_shared_library(client troupe-client troupe_client)
