version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - godot
    - intrange
    - lll
    - misspell
    - nakedret
    - nilerr
    - nilnil
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        # Messages to the user's own terminal have nowhere else to report a failure.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocritic:
      # One thought a line: no packed assignments, and no statements hidden in guards.
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/.ci/rules.go
          failOn: all
    lll:
      line-length: 120
      tab-width: 1
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [mosquitto]
  exclusions:
    rules:
      # Only files that are read are closed by defer.
      - linters: [errcheck]
        source: 'defer .*(Close|RemoveAll)\('
formatters:
  enable:
    - gofmt
    - goimports
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
