version: "2"

run:
  build-tags: [browser, haproxy]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exptostd
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - lll
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        plugins:
          files: ["${base-path}/plugins/**"]
          deny:
            - { pkg: cogdiag/host, desc: a plugin imports only the sdk }
        plugin-programs: # Tests may use the helpers in internal.
          files: ["${base-path}/plugins/**", "${base-path}/examples/**", "${base-path}/host/internal/scaffold/templates/**", "!$test"]
          deny:
            - { pkg: cogdiag/internal, desc: a plugin imports only the sdk }
        sdk:
          files: ["${base-path}/sdk/**"]
          deny:
            - { pkg: cogdiag/host, desc: the sdk stands alone }
            - { pkg: cogdiag/plugins, desc: the sdk stands alone }
        host:
          files: ["${base-path}/host/**"]
          deny:
            - { pkg: cogdiag/plugins, desc: the host meets plugins only as processes }
        kernel:
          files: ["${base-path}/internal/kernel/**"]
          deny:
            - { pkg: cogdiag/, desc: the kernels know no model }
        kernel-users:
          files: ["!${base-path}/host/**", "!${base-path}/sdk/**"]
          deny:
            - { pkg: cogdiag/internal/kernel, desc: the kernels are private to host and sdk }
        metrics:
          files: ["${base-path}/host/internal/metrics/**", "!$test"]
          list-mode: lax
          allow: [cogdiag/host/internal/dataset, cogdiag/host/internal/message]
          deny:
            - { pkg: cogdiag/host, desc: metrics judge models and so import only dataset and message }
        model:
          files: ["${base-path}/host/internal/model/**", "!$test"]
          deny:
            - { pkg: cogdiag/host/internal/train, desc: a trained model does not know how it was fitted }
        model-and-train:
          files: ["${base-path}/host/internal/model/**", "${base-path}/host/internal/train/**", "!$test"]
          deny:
            - { pkg: cogdiag/host/internal/analysis, desc: "data flows from a model to analysis, never back" }
            - { pkg: cogdiag/host/internal/report, desc: models return values }
            - { pkg: cogdiag/host/internal/ingest, desc: models are given a dataset }
            - { pkg: cogdiag/host/internal/store, desc: models are given a dataset }
            - { pkg: cogdiag/host/internal/service, desc: models know no server }
            - { pkg: cogdiag/host/internal/api, desc: models know no server }
        estimators:
          files: ["${base-path}/host/internal/factor/**", "${base-path}/host/internal/fusion/**", "${base-path}/host/internal/trace/**", "!$test"]
          deny:
            - { pkg: cogdiag/host/internal/model, desc: estimators speak in the sdk's types }
            - { pkg: cogdiag/host/internal/train, desc: estimators speak in the sdk's types }
        analysis:
          files: ["${base-path}/host/internal/analysis/**", "!$test"]
          list-mode: lax
          allow:
            - cogdiag/host/internal/analysis/audit
            - cogdiag/host/internal/dataset
            - cogdiag/host/internal/listing
            - cogdiag/host/internal/message
            - cogdiag/host/internal/metrics
            - cogdiag/host/internal/model
            - cogdiag/host/internal/text
          deny:
            - { pkg: cogdiag/host, desc: analysis goes from a model and data to values }
        report:
          files: ["${base-path}/host/internal/report/**", "!$test"]
          list-mode: lax
          allow:
            - cogdiag/host/internal/analysis
            - cogdiag/host/internal/dataset
            - cogdiag/host/internal/evaluate
            - cogdiag/host/internal/formula
            - cogdiag/host/internal/message
            - cogdiag/host/internal/metrics
            - cogdiag/host/internal/model
            - cogdiag/host/internal/supervisor
            - cogdiag/host/internal/train
          deny:
            - { pkg: cogdiag/host, desc: report imports only the values that it writes }
        service:
          files: ["${base-path}/host/internal/service/**", "!$test"]
          deny:
            - { pkg: cogdiag/host/internal/report, desc: "service returns values, which api and the commands write" }
            - { pkg: cogdiag/host/internal/console, desc: "service returns values, which api and the commands write" }
            - { pkg: net/http, desc: service knows nothing of HTTP }
        transport:
          files: ["!${base-path}/sdk/client/**", "!${base-path}/sdk/server/**", "!${base-path}/sdk/internal/**"]
          deny:
            - { pkg: google.golang.org/grpc, desc: use sdk/client or sdk/server }
            - { pkg: google.golang.org/protobuf, desc: use sdk/client or sdk/server }
            - { pkg: github.com/hashicorp/go-plugin, desc: use sdk/client or sdk/server }
        json: # The sdk is left out because its State has a field of type json.RawMessage.
          files: ["!${base-path}/sdk/**", "!${base-path}/examples/**", "!${base-path}/host/internal/scaffold/templates/**"]
          deny:
            - { pkg: encoding/json, desc: "use github.com/go-json-experiment/json, or its package v1 for the lenient rules" }
        bbolt:
          files: ["!${base-path}/host/internal/store/**"]
          deny:
            - { pkg: go.etcd.io/bbolt, desc: only store imports bbolt }
        echo:
          files: ["!${base-path}/host/internal/api/**"]
          deny:
            - { pkg: github.com/labstack/echo, desc: only api imports echo }
        echo-middleware:
          deny:
            - { pkg: github.com/labstack/echo/v4/middleware, desc: its proxy passes on forged addresses (GO-2026-6875) }
            - { pkg: github.com/labstack/echo/v5, desc: the server is built on echo v4 }
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^echo\.(Context\.RealIP|Echo\.IPExtractor|ExtractIPFrom.*)$
          msg: a client can forge a forwarded address (GO-2026-6872); use Request.RemoteAddr
        - pattern: ^sdk\.(Invalid|Unsupported|Unavailable)$
          msg: in the host, an error for users has a code; use package message
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disable-stuttering-check, disable-checks-on-methods]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag and a directive cannot be wrapped.
      - { linters: [lll], source: '`[a-z]+:".*"`$|^//go:' }
      # Plugins word their own errors, and so do the tests that stand in for one.
      - { linters: [forbidigo], text: use package message, path-except: ^host/ }
      - { linters: [forbidigo], text: use package message, path: '_test\.go$|/modeltest/|/scaffold/templates/' }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [cogdiag]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
