name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, build: build-static, folder: release }
          - { os: macos-14, target: aarch64-apple-darwin, build: build --release --locked --target aarch64-apple-darwin, folder: aarch64-apple-darwin/release }
          - { os: macos-14, target: x86_64-apple-darwin, build: build --release --locked --target x86_64-apple-darwin, folder: x86_64-apple-darwin/release }
          - { os: windows-2022, target: x86_64-pc-windows-msvc, build: build --release --locked --target x86_64-pc-windows-msvc, folder: x86_64-pc-windows-msvc/release }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      CARGO_PROFILE_RELEASE_LTO: fat
      CARGO_PROFILE_RELEASE_CODEGEN_UNITS: 1
      # The hook must start on a machine with no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - run: cargo ${{ matrix.build }}
      - name: Pack
        run: |
          binary=pepc
          if [[ $TARGET == *windows* ]]; then binary=pepc.exe; fi
          cp "target/${{ matrix.folder }}/$binary" .
          tar -czf "pepc-$GITHUB_REF_NAME-$TARGET.tar.gz" "$binary" LICENSE README.md
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: pepc-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum pepc-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." pepc-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
