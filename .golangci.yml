version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unexported-return
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: core has no clock; take the time as an input
        - pattern: ^rand\.(N|(Int|Uint|Float|Norm|Exp|Perm|Shuffle|Read)\w*)$
          pkg: ^math/rand(/v2)?$
          msg: a seed must tell the same story every time; take a seeded *rand.Rand
    depguard:
      # Imports point down: main, app/cmd, app/desktop, app, engine, transfer, sqlserver, store,
      # eventlog, transport, core, protocol. Each rule lists the layers below its own.
      rules:
        protocol:
          files: ["${base-path}/engine/protocol/**"]
          list-mode: lax
          allow:
            - github.com/doltswarm/doltswarm/engine/protocol
            - github.com/doltswarm/doltswarm/internal
          deny: &upward
            - { pkg: github.com/doltswarm/doltswarm, desc: imports point down }
        core:
          files: ["${base-path}/engine/core/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/doltswarm/doltswarm/engine/core
            - github.com/doltswarm/doltswarm/engine/protocol
            - github.com/google/btree
            - github.com/hashicorp/golang-lru/v2
        core-is-pure:
          files: ["${base-path}/engine/core/**", "${base-path}/engine/protocol/**", "!$test"]
          deny:
            - { pkg: crypto/rand, desc: take randomness as an input }
            - { pkg: database/sql, desc: no disk }
            - { pkg: io/fs, desc: no disk }
            - { pkg: io/ioutil, desc: no disk }
            - { pkg: net, desc: no network }
            - { pkg: os, desc: no disk }
            - { pkg: path/filepath, desc: no disk }
            - { pkg: syscall, desc: no disk or network }
            - { pkg: golang.org/x/sys, desc: no disk or network }
            - { pkg: github.com/mattn/go-sqlite3, desc: no disk }
            - { pkg: github.com/dolthub, desc: no Dolt }
            - { pkg: github.com/libp2p, desc: no network }
        transport:
          files: ["${base-path}/engine/transport/**"]
          list-mode: lax
          allow:
            - github.com/doltswarm/doltswarm/engine/protocol
            - github.com/doltswarm/doltswarm/engine/core
            - github.com/doltswarm/doltswarm/engine/transport
            - github.com/doltswarm/doltswarm/internal
          deny: *upward
        eventlog:
          files: ["${base-path}/engine/eventlog/**"]
          list-mode: lax
          allow:
            - github.com/doltswarm/doltswarm/engine/protocol
            - github.com/doltswarm/doltswarm/engine/core
            - github.com/doltswarm/doltswarm/engine/transport
            - github.com/doltswarm/doltswarm/engine/eventlog
            - github.com/doltswarm/doltswarm/internal
          deny: *upward
        store:
          files: ["${base-path}/engine/store/**"]
          list-mode: lax
          allow:
            - github.com/doltswarm/doltswarm/engine/protocol
            - github.com/doltswarm/doltswarm/engine/core
            - github.com/doltswarm/doltswarm/engine/transport
            - github.com/doltswarm/doltswarm/engine/eventlog
            - github.com/doltswarm/doltswarm/engine/store
            - github.com/doltswarm/doltswarm/internal
          deny: *upward
        sqlserver:
          files: ["${base-path}/engine/sqlserver/**"]
          list-mode: lax
          allow:
            - github.com/doltswarm/doltswarm/engine/protocol
            - github.com/doltswarm/doltswarm/engine/core
            - github.com/doltswarm/doltswarm/engine/transport
            - github.com/doltswarm/doltswarm/engine/eventlog
            - github.com/doltswarm/doltswarm/engine/store
            - github.com/doltswarm/doltswarm/engine/sqlserver
            - github.com/doltswarm/doltswarm/internal
          deny: *upward
        transfer:
          files: ["${base-path}/engine/transfer/**"]
          list-mode: lax
          allow:
            - github.com/doltswarm/doltswarm/engine/protocol
            - github.com/doltswarm/doltswarm/engine/core
            - github.com/doltswarm/doltswarm/engine/transport
            - github.com/doltswarm/doltswarm/engine/eventlog
            - github.com/doltswarm/doltswarm/engine/store
            - github.com/doltswarm/doltswarm/engine/sqlserver
            - github.com/doltswarm/doltswarm/engine/transfer
            - github.com/doltswarm/doltswarm/internal
          deny: *upward
        engine:
          files: ["${base-path}/engine/*.go"]
          list-mode: lax
          allow:
            - github.com/doltswarm/doltswarm/engine
            - github.com/doltswarm/doltswarm/internal
          deny: *upward
        app:
          files: ["${base-path}/app/**", "!${base-path}/app/cmd/**", "!${base-path}/app/desktop/**"]
          deny:
            - { pkg: github.com/doltswarm/doltswarm/app/desktop, desc: imports point down }
        one-adapter-to-wails:
          files: [$all, "!${base-path}/app/desktop/**"]
          deny:
            - { pkg: github.com/wailsapp, desc: only app/desktop knows Wails }
        commands-need-no-gtk:
          files: ["${base-path}/app/cmd/**"]
          deny:
            - { pkg: github.com/doltswarm/doltswarm/app/desktop, desc: ddolt builds without GTK }
  exclusions:
    paths: [node_modules]
    rules:
      - linters: [forbidigo]
        path-except: ^engine/(core|protocol)/

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/doltswarm/doltswarm]
  exclusions:
    paths: [node_modules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
