#!/usr/bin/env bash
# For action.yml: downloads one release for this runner, checks it, and puts it on the PATH.
set -euo pipefail

version=${VERSION:-$(sed -n 's/^version = "\([^"]*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")}
case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) target=x86_64-unknown-linux-gnu ;;
    Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
    macOS-X64) target=x86_64-apple-darwin ;;
    macOS-ARM64) target=aarch64-apple-darwin ;;
    Windows-*) target=x86_64-pc-windows-msvc ;;
    *)
        echo "::error::pepc has no release for $RUNNER_OS on $RUNNER_ARCH"
        exit 1
        ;;
esac
tag=v${version#v}
archive=pepc-$tag-$target.tar.gz

mkdir -p "$RUNNER_TEMP/pepc"
cd "$RUNNER_TEMP/pepc"
for file in "$archive" SHA256SUMS; do
    curl --fail --silent --show-error --location --retry 3 --remote-name \
        "$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$tag/$file"
done

if [[ $RUNNER_OS == macOS ]]; then checksum=(shasum -a 256); else checksum=(sha256sum); fi
grep -F " $archive" SHA256SUMS | "${checksum[@]}" --check
tar -xzf "$archive"
echo "$RUNNER_TEMP/pepc" >> "$GITHUB_PATH"
