version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - wastedassign
  exclusions:
    generated: disable
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
