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
        kinds: # a kind knows its format, and nothing of the engine
          files:
            - "**/internal/store/*/*.go"
            - "!$test"
          deny:
            - pkg: acpfs/internal/log/transcript
              desc: use package store
            - pkg: acpfs/internal/log/ndjson
              desc: use package store
            - pkg: acpfs/internal/log/decode
              desc: use package store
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
