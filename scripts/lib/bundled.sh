# shellcheck shell=bash
# Makes the libraries that go with a self-contained libtroupe, for `linux` or `windows`, in build-bundled/SYSTEM.
# Debian's static libraries and conda-forge's DLLs serve where they can. The rest are built from Debian's source
# packages, as there is no build of them for Windows, nor one for Linux that fits inside a shared library.

BUNDLED=$PWD/build-bundled
SOURCE_PACKAGES=(libuv1 jansson msgpack-c utf8proc libwebsockets libsndfile libogg libvorbis flac opus mpg123 lame)

# apt gets lists of its own, so that the machine's settings stay as they are.
fetch_sources() {
  local apt=$BUNDLED/apt origin
  origin=$(sed -n 's/^NAME="\([A-Za-z]*\).*/\1/p' /etc/os-release)
  local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt")
  rm -rf "$BUNDLED/sources"
  mkdir -p "$apt/lists/partial" "$BUNDLED/sources"
  # shellcheck disable=SC2016 # apt fills these in
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' \
    "Origin: $origin" | sort -u >"$apt/sources.list"
  apt-get "${options[@]}" update
  cd "$BUNDLED/sources" || return
  apt-get "${options[@]}" source "${SOURCE_PACKAGES[@]}"
  mend_libwebsockets
}

# Two faults of its libuv part on Windows. It also waits for each socket by itself, which fails past 63 of them.
# And it closes its handles only after a pipe that it does not have there, so the loop would never end.
mend_libwebsockets() {
  cd libwebsockets-*/lib || return
  sed -i 's/if (WSAEventSelect(wsi->desc/if (!context->event_loop_ops->io \&\& WSAEventSelect(wsi->desc/' \
    plat/windows/windows-sockets.c
  sed -i '/call destroy2 if internal loop/i #ifdef _WIN32\ncontext->event_loop_ops->destroy_pt(context, 0);\n#endif' \
    event-libs/libuv/libuv.c
}

source_of() {
  echo "$BUNDLED/sources/$1"-[0-9]*/
}

# NAME COMMAND…: runs the command unless it has ended well before, and shows its output only if it fails.
once() {
  local log=$BUNDLED/logs/$1
  [[ -e $log.done ]] && return
  echo "Making $1" >&2
  mkdir -p "$BUNDLED/logs"
  "${@:2}" >"$log" 2>&1 & # in a job of its own, `set -e` still holds inside the command
  wait $! || {
    tail -n 40 "$log" >&2
    return 1
  }
  touch "$log.done"
}

# FOLDER OPTION…
with_cmake() {
  cmake -S "$1" -B . -G Ninja "${toolchain[@]}" -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_PREFIX_PATH="$prefix" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF \
    -DBUILD_PROGRAMS=OFF -DBUILD_EXAMPLES=OFF "${@:2}"
  cmake --build . --target "${target:-install}"
}

# LIBRARY HEADER FLAG…: for a library whose header has its code.
from_header() {
  # shellcheck disable=SC2086 # a list of flags
  "${compiler[@]}" $CFLAGS "${@:3}" -x c -c - -o "$1.o" <"$2"
  "$archiver" rcs "$prefix/lib/lib$1.a" "$1.o"
  cp "$2" "$prefix/include"
}

make_headers() {
  from_header xxhash /usr/include/xxhash.h -DXXH_STATIC_LINKING_ONLY -DXXH_IMPLEMENTATION
  from_header stb /usr/include/stb/stb_image_write.h -DSTB_IMAGE_WRITE_IMPLEMENTATION
}

make_prebuilt() {
  local library
  if [[ $system == linux ]]; then
    for library in ssl crypto sqlite3 yaml expat z zstd; do
      cp "$(gcc -print-file-name="lib$library.a")" "$prefix/lib"
    done
    return
  fi
  micromamba create -y -q -p "$prefix/conda" --platform win-64 -c conda-forge openssl=3 libsqlite yaml expat zlib zstd
  cp -r "$prefix/conda/Library/include" "$prefix"
  for library in libssl libcrypto sqlite3 yaml libexpat z libzstd; do
    cp "$prefix/conda/Library/lib/$library.lib" "$prefix/lib/lib${library#lib}.dll.a"
  done
}

make_libuv1() {
  target=uv_a with_cmake "$1"
  cp libuv_a.a "$prefix/lib/libuv.a"
  cp -r "$1/include" "$prefix"
}

make_jansson() {
  with_cmake "$1" -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON
}

make_msgpack-c() {
  with_cmake "$1" -DMSGPACK_ENABLE_SHARED=OFF -DMSGPACK_BUILD_TESTS=OFF -DMSGPACK_BUILD_EXAMPLES=OFF
}

make_utf8proc() {
  with_cmake "$1"
}

make_libwebsockets() {
  local suffix=a
  [[ $system == linux ]] || suffix=dll.a
  target=websockets with_cmake "$1" -DDISABLE_WERROR=ON -DLWS_WITH_SHARED=OFF -DLWS_WITHOUT_TESTAPPS=ON \
    -DLWS_WITH_HTTP2=OFF -DLWS_IPV6=ON -DLWS_UNIX_SOCK=OFF -DLWS_WITH_LIBUV=ON -DLWS_WITH_EVLIB_PLUGINS=OFF \
    -DLWS_HAVE_LIBCAP=OFF -DLWS_LIBUV_INCLUDE_DIRS="$prefix/include" -DLWS_LIBUV_LIBRARIES="$prefix/lib/libuv.a" \
    -DLWS_OPENSSL_INCLUDE_DIRS="$prefix/include" \
    -DLWS_OPENSSL_LIBRARIES="$prefix/lib/libssl.$suffix;$prefix/lib/libcrypto.$suffix"
  cp lib/libwebsockets*.a "$prefix/lib/libwebsockets.a"
  cp -r include "$prefix"
}

make_libogg() {
  with_cmake "$1" -DINSTALL_DOCS=OFF
}

make_libvorbis() {
  with_cmake "$1"
}

make_flac() {
  with_cmake "$1" -DBUILD_CXXLIBS=OFF -DBUILD_DOCS=OFF -DINSTALL_MANPAGES=OFF -DWITH_ASM=OFF \
    -DWITH_STACK_PROTECTOR=OFF -DWITH_FORTIFY_SOURCE=OFF
}

make_opus() {
  touch "$1/opus_buildtype.cmake" # the release lacks it
  with_cmake "$1" -DOPUS_STACK_PROTECTOR=OFF -DOPUS_X86_MAY_HAVE_{SSE,SSE2,SSE4_1,AVX}=OFF \
    -DCMAKE_C_STANDARD_LIBRARIES= -DCMAKE_C_FLAGS="${compiler[*]:1} $CFLAGS -U_FORTIFY_SOURCE"
}

make_mpg123() {
  with_cmake "$1/ports/cmake" -DBUILD_LIBOUT123=OFF
}

make_lame() {
  "$1/configure" --prefix="$prefix" --host="$("${compiler[0]}" -dumpmachine)" CC="${compiler[*]}" \
    --disable-shared --disable-frontend --disable-decoder --disable-gtktest --disable-dependency-tracking
  make -j"$(nproc)" -C libmp3lame install
  make -C include install
}

make_libsndfile() {
  with_cmake "$1" -DENABLE_CPACK=OFF -DENABLE_PACKAGE_CONFIG=OFF -DCMAKE_DISABLE_FIND_PACKAGE_{ALSA,Speex,SQLite3}=ON
}

# Each library's licence, and the versions of all.
make_licences() {
  local folder=$prefix/licences package packages=(libxxhash-dev libstb-dev)
  mkdir -p "$folder"
  cp /usr/share/common-licenses/{Apache-2.0,GPL-2,LGPL-2,LGPL-2.1} "$folder"
  for package in "${SOURCE_PACKAGES[@]}"; do
    cp "$(source_of "$package")debian/copyright" "$folder/$package.txt"
    head -n 1 "$(source_of "$package")debian/changelog" | cut -d ' ' -f 1,2
  done >"$folder/VERSIONS.txt"
  if [[ $system == linux ]]; then
    packages+=(libssl-dev libsqlite3-dev libyaml-dev libexpat1-dev zlib1g-dev libzstd-dev)
  else
    packages+=(mingw-w64-common gcc-mingw-w64-base)
    copy_conda_licences "$folder"
  fi
  for package in "${packages[@]}"; do
    cp "/usr/share/doc/$package/copyright" "$folder/$package.txt"
  done
  dpkg-query --show --showformat '${Package} (${Version})\n' "${packages[@]}" >>"$folder/VERSIONS.txt"
}

copy_conda_licences() {
  local record unpacked
  for record in "$prefix"/conda/conda-meta/{openssl,libsqlite,yaml,libexpat,libzlib,zstd,vc14_runtime}-[0-9]*.json; do
    unpacked=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")
    # SQLite is in the public domain.
    [[ $record == */libsqlite-* ]] || cp -rT "$unpacked/info/licenses" "$1/$(basename "$record" .json)"
    echo "$(basename "$record" .json) (conda-forge)" >>"$1/VERSIONS.txt"
  done
}

make_in_own_folder() {
  mkdir -p "$prefix/work/$1"
  cd "$prefix/work/$1" || return
  "make_$1" "$(source_of "$1")"
}

# MODULE FLAGS LIBRARY…: tells pkg-config of it, with all that linking it takes.
describe() {
  local libraries=("${@:3}") folder=${prefix// /\\ }
  printf 'Name: %s\nDescription: bundled\nVersion: 0\nCflags: -I%s/include %s\nLibs: -L%s/lib %s\n' \
    "$1" "$folder" "$2" "$folder" "${libraries[*]/#/-l}" >"$prefix/pkgconfig/$1.pc"
}

describe_all() {
  describe msgpack "" msgpackc
  describe jansson "" jansson "${of_system[@]}"
  describe openssl "" ssl crypto
  describe libutf8proc -DUTF8PROC_STATIC utf8proc
  describe libxxhash "" xxhash
  describe libuv "" uv "${of_system[@]}"
  describe expat "" expat
  describe sndfile "" sndfile FLAC vorbisenc vorbis opus ogg mpg123 mp3lame "${of_system[@]}"
  describe libmpg123 "" mpg123 "${of_system[@]}"
  describe sqlite3 "" sqlite3 "${of_system[@]}"
  describe libwebsockets "" websockets uv ssl crypto "${of_system[@]}"
  describe yaml-0.1 "" yaml
  describe zlib "" z
  describe libzstd "" zstd
  describe stb "" stb
}

# SYSTEM
make_bundled() {
  local system=$1 prefix=$BUNDLED/$1 package
  local compiler=(gcc) archiver=ar toolchain=() of_system=(m)
  if [[ $system == windows ]]; then
    compiler=(x86_64-w64-mingw32-gcc-posix "-specs=$PWD/cmake/ucrt.specs")
    archiver=x86_64-w64-mingw32-ar
    toolchain=(--toolchain "$PWD/cmake/windows.cmake")
    of_system=(ws2_32 iphlpapi psapi userenv shlwapi crypt32)
  fi
  local -x PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig CFLAGS
  local flags="-fPIC -ffunction-sections -fdata-sections -DNDEBUG -DFLAC__NO_DLL"
  mkdir -p "$prefix"/{include,lib,pkgconfig}
  once sources fetch_sources
  CFLAGS="-O2 $flags"
  for package in prebuilt headers libuv1 jansson msgpack-c utf8proc libwebsockets; do
    once "$package-$system" make_in_own_folder "$package"
  done
  CFLAGS="-O0 $flags" # Troupe only reads the length of a sound
  for package in libogg libvorbis flac opus mpg123 lame libsndfile licences; do
    once "$package-$system" make_in_own_folder "$package"
  done
  describe_all
}

# SYSTEM OPTION…: builds Troupe with those libraries, in build-SYSTEM. The options go to cmake.
build_bundled() {
  local toolchain=()
  install_missing "${BUILD_PACKAGES[@]}" "${BUNDLE_PACKAGES[@]}"
  if [[ $1 == windows ]]; then
    need_micromamba
    install_missing "${WINDOWS_PACKAGES[@]}"
    toolchain=(--toolchain "$PWD/cmake/windows.cmake")
  fi
  make_bundled "$1"
  cmake -S . -B "build-$1" -G Ninja "${toolchain[@]}" -DTROUPE_BUNDLED="$BUNDLED/$1" --log-level=WARNING \
    "${@:2}" >/dev/null
  cmake --build "build-$1" >&2
}
