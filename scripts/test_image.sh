#!/usr/bin/env bash
# Builds the Dockerfile and runs the image, with no engine and no image registry.
# Needs root, buildah and debootstrap. The base is Debian with Python, from apt's own mirror.
# Usage: scripts/test_image.sh [FOLDER]    FOLDER keeps that base for the next run.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rootfs=${1:-$work}/rootfs

if [ ! -e "$rootfs/.complete" ]; then
  # shellcheck disable=SC2016  # these are apt's variables
  read -r mirror suite < <(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Label: Debian')
  mkdir -p "$rootfs"
  debootstrap --variant=minbase --include=python3,python3-venv "$suite" "$rootfs" "$mirror" >/dev/null
  touch "$rootfs/.complete"
fi

b() { buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs "$@"; }

base=$(b from scratch)
b add --quiet "$base" "$rootfs" /
# So that pip in the image trusts the index that pip on this machine does.
b add --quiet "$base" /etc/ssl/certs/ca-certificates.crt /etc/host-certificates.crt
b config --env PATH=/usr/local/bin:/usr/bin:/bin --env PIP_CERT=/etc/host-certificates.crt \
  ${PIP_INDEX_URL:+--env "PIP_INDEX_URL=$PIP_INDEX_URL"} "$base"
b commit --quiet --rm "$base" localhost/base >/dev/null
b build --quiet --isolation chroot --pull-never --build-arg BASE=localhost/base \
  --tag localhost/mac-artifact-check "$root" >/dev/null

# buildah does not apply an image's entry point, so read it and run it.
entry=$(b inspect --type image --format '{{index .OCIv1.Config.Entrypoint 0}}' localhost/mac-artifact-check)
container=$(b from --pull-never localhost/mac-artifact-check)
b add --quiet "$container" "$root/tests/fixtures/macho/liba.dylib" /sound/liba-darwin-arm64.dylib
b add --quiet "$container" "$root/tests/fixtures/macho/liba-x86_64.dylib" /broken/liba-darwin-arm64.dylib
run() { b run --isolation chroot "$container" -- "$entry" "$@"; }

run check /sound
status=0
run check /broken --format markdown >"$work/report.md" 2>&1 || status=$?
[ "$status" = 1 ]
grep -q wrong-arch "$work/report.md"
echo "The image passes a sound library and fails an Intel one."
