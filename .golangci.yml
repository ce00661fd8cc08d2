version: "2"
run:
  build-tags: [man]
linters:
  default: standard
  enable:
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - wastedassign
  settings:
    depguard:
      rules:
        seam: # above the engine, a log is a transcript and nothing else
          files:
            - "**/{pages,procfs,trajectories,fs,catalog,changes,whole,search}/**"
            - "!$test"
          deny:
            - pkg: acpfs/internal/log/ndjson
              desc: use package transcript
    errcheck:
      exclude-functions: # deferred clean-ups, and prints whose writer keeps or ignores its error
        - (*os.File).Close
        - (net.Listener).Close
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocritic:
      disabled-checks:
        - ifElseChain
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
