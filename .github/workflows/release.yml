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
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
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
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build the binary and its wheel
        run: pipx run maturin==1.17.3 build --release --target "$TARGET" --compatibility pypi --out dist
      - name: Try it, and pack it
        run: |
          binary=pepc
          if [[ $TARGET == *windows* ]]; then binary=pepc.exe; fi
          cp "target/$TARGET/release/$binary" .
          test "$("./$binary" --version)" = "pepc ${GITHUB_REF_NAME#v}"
          "./$binary" build --check
          # It refuses a Linux binary that is not static.
          if [[ $TARGET == *linux* ]]; then ./pepc install out/default/linux --root "$RUNNER_TEMP/root"; fi
          tar -czf "dist/pepc-$GITHUB_REF_NAME-$TARGET.tar.gz" "$binary" LICENSE README.md
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*

  install:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: pipx install maturin==1.17.3 && pipx install pre-commit
      - run: .ci/packaging

  github:
    needs: [build, install]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum pepc-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." pepc-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

  # PyPI must list this workflow and environment as a trusted publisher of the project.
  pypi:
    needs: [build, install]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: pipx run uv==0.14.0 publish --trusted-publishing always pepc-*.whl
