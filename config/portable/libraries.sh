#!/bin/sh
# libraries.sh FOLDER: builds what the portable lull links statically, with $CC, into
# FOLDER/{include,lib}, and gathers the licences in FOLDER/licenses.txt.
#
# The sources are the upstream tarballs in FOLDER/tarballs. If there is no such folder, apt fetches
# them; the distribution's patches are not applied, and root is not needed.
set -eu
mkdir -p "$1"
prefix=$(realpath "$1")
tarballs=$prefix/tarballs work=$prefix/work
jobs=-j${JOBS:-$(nproc)}
unset MAKEFLAGS CPPFLAGS LDFLAGS
export CFLAGS='-O2 -ffunction-sections -fdata-sections'

apt() {
	apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- \
		-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" \
		-o APT::Sandbox::User=root "$@"
}

download() {
	command -v apt-get >/dev/null || {
		echo "Put the release tarballs of hwloc, jansson, libpfm, libxml2 and pcre2" \
			"in $tarballs." >&2
		exit 2
	}
	mkdir -p "$work/lists/partial" "$work/download"
	# shellcheck disable=SC2016 # these are apt's variables
	apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
		'Created-By: Packages' | grep -E '/(debian|ubuntu(-ports)?)/? |mirror\+' |
		sort -u >"$work/sources.list"
	apt update
	(cd "$work/download" && apt source --tar-only --download-only \
		hwloc jansson libpfm4 libxml2 pcre2)
	rm -f "$work"/download/*.debian.tar.*
	mv "$work/download" "$tarballs"
}

configure_and_install() {
	./configure --prefix="$prefix" --libdir="$prefix/lib" --disable-shared --enable-static \
		--disable-dependency-tracking "$@"
	make "$jobs" install
}

build_hwloc() {
	configure_and_install --disable-cairo --disable-libxml2 --disable-io --disable-libudev \
		--disable-plugins --disable-readme
}

build_jansson() {
	cmake -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \
		-DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON .
	make "$jobs" install
}

build_libpfm() {
	for part in lib include; do
		make "$jobs" -C "$part" install CC="$CC" PREFIX="$prefix" DBG= \
			CONFIG_PFMLIB_SHARED=n
	done
}

# Without iconv, ICU and the compressors, which would bring libraries and licences of their own.
build_libxml2() {
	configure_and_install --with-minimum --with-writer --with-output --with-push --with-tree \
		--with-sax1 --without-iconv --without-icu --without-zlib --without-lzma \
		--without-python
}

build_pcre2() {
	configure_and_install
}

# build NAME LICENCE...: of the files that may hold the licence, the first that exists is taken.
build() {
	name=$1
	shift
	echo "BUILD $name"
	mkdir "$work/$name"
	tar -xf "$tarballs/$name"*.tar.* -C "$work/$name" --strip-components=1
	cd "$work/$name"
	log=$work/$name.log
	"build_$name" >"$log" 2>&1
	log=
	for licence; do
		[ ! -f "$licence" ] || break
	done
	printf '\n==== %s ====\n\n' "$(basename "$tarballs/$name"*.tar.*)" >>"$work/licenses.txt"
	cat "$licence" >>"$work/licenses.txt"
}

log=
trap '[ -z "$log" ] || tail -n 40 "$log" >&2' EXIT
rm -rf "$work"
mkdir "$work"
[ -d "$tarballs" ] || download
echo "This build of lull holds the following libraries." >"$work/licenses.txt"
build hwloc COPYING
build jansson LICENSE
build libpfm COPYING
build libxml2 Copyright
build pcre2 LICENCE LICENCE.md
mv "$work/licenses.txt" "$prefix"
rm -rf "$work"
