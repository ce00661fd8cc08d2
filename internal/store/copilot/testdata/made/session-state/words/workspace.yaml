name: |-
  Two lines
  cwd: /not/a/key
user_named: true
