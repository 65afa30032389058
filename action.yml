name: pepc
description: Install pepc from its release, and check Claude Code policies and settings with it.
branding:
  icon: shield
  color: green

inputs:
  args:
    description: What to run pepc with, split at spaces. Leave it empty to only put pepc on the PATH.
    default: check . --format github
  version:
    description: The release to install, such as 0.2.0. By default, the one that this action comes from.
    default: ""

runs:
  using: composite
  steps:
    - name: Install pepc
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository || github.repository }}
        VERSION: ${{ inputs.version }}
      run: bash "$GITHUB_ACTION_PATH/.github/install-release.sh"
    - name: Run pepc
      if: inputs.args != ''
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
      run: |
        read -ra args <<< "${ARGS//$'\n'/ }"
        pepc "${args[@]}"
