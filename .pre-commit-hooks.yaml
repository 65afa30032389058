- id: pepc-check
  name: pepc check
  description: Find what a Claude Code policy or settings file gets wrong.
  entry: pepc check
  language: python
  files: (^|/)(policies/.+\.kdl|managed-(settings|mcp)\.json|managed-settings\.d/[^/]+\.json|\.claude/settings(\.local)?\.json|\.claudeignore)$
  exclude: ^out/
  require_serial: true

- id: pepc-fmt
  name: pepc fmt
  description: Lay policy files out in the standard way.
  entry: pepc fmt
  language: python
  files: (^|/)policies/.+\.kdl$
  require_serial: true

- id: pepc-build
  name: pepc build --check
  description: Run a policy repo's tests, and check that out/ is current.
  entry: pepc build --check
  language: python
  files: ^(policies/.+\.kdl|pepc\.toml|out/.+)$
  pass_filenames: false
