name: acpfs
arch: ${ARCH}
version: ${VERSION}
section: utils
maintainer: The acpfs maintainers
description: |
  Coding-agent history as plain files
  A read-only FUSE filesystem over the stores of Claude Code, Codex, acpmux, Gemini CLI,
  OpenCode, Copilot CLI, pi, Cursor and Antigravity.
depends:
  - fuse3
contents:
  - src: ${STAGE}/
    dst: /usr/
    type: tree
    expand: true
