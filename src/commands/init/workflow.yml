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
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install pepc
        env:
          PEPC_REPOSITORY: ${{ vars.PEPC_REPOSITORY }}
        run: cargo install --locked --git "${PEPC_REPOSITORY:?set this repository variable to the git URL of pepc}" pepc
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
