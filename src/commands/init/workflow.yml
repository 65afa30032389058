name: policy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  policy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Install pepc
        env:
          PEPC_REPOSITORY: ${{ vars.PEPC_REPOSITORY }}
          # Another version may build a different out/, so change the two together.
          PEPC_VERSION: "{version}"
        run: |
          repository=${PEPC_REPOSITORY:?set this repository variable to the git URL of pepc}
          release=${repository%.git}/releases/download/v$PEPC_VERSION
          archive=pepc-v$PEPC_VERSION-x86_64-unknown-linux-gnu.tar.gz
          mkdir "$RUNNER_TEMP/pepc" && cd "$RUNNER_TEMP/pepc"
          curl --fail --silent --show-error --location --remote-name-all "$release/$archive" "$release/SHA256SUMS"
          sha256sum --check --ignore-missing SHA256SUMS
          tar -xzf "$archive"
          pwd >> "$GITHUB_PATH"
      - name: Lint
        run: pepc check --format github
      - name: Run the tests, and check that out/ is current
        run: pepc build --check
      - name: Show what becomes possible
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        # Add `--fail-on widen` to stop every change that loosens the policy.
        run: pepc diff "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY"
