#!/usr/bin/env bash
# Lays files out as an installation and packs it. The same files give the same bytes.
# usage: pack.sh TARBALL VERSION STRIP FILE...
set -euo pipefail
tarball=$1 version=$2 strip=$3
major=${version%%.*}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/gcnc-$version
mkdir -p "$root"/{include,lib/pkgconfig,lib/cmake/gcnc}

fill_in() { sed "s/@VERSION@/$version/g; s/@MAJOR@/$major/g" "$1" >"$2/${1##*/}"; }

for file in "${@:4}"; do
  case /$file in
    */api/c/gcnc.h) install -m 644 "$file" "$root/include" ;;&
    *.h) install -D -m 644 "$file" "$root/include/gcnc/api/${file##*api/}" ;;
    *.a) install -m 644 "$file" "$root/lib" ;;
    *.so)
      "$strip" -o "$root/lib/libgcnc.so.$version" "$file"
      ln -s "libgcnc.so.$version" "$root/lib/libgcnc.so.$major"
      ln -s "libgcnc.so.$major" "$root/lib/libgcnc.so"
      ;;
    *.pc) fill_in "$file" "$root/lib/pkgconfig" ;;
    *.cmake) fill_in "$file" "$root/lib/cmake/gcnc" ;;
    *) mkdir -p "$root/bin" && "$strip" -o "$root/bin/${file##*/}" "$file" ;;
  esac
done

# The date is fixed, but not zero: tar warns of that.
tar --create --directory="$stage" --format=ustar --sort=name --mtime='2000-01-01 UTC' \
  --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX "gcnc-$version" | gzip --no-name >"$tarball"
