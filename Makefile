GOLANGCI_LINT := .tools/golangci-lint
GENERATORS := .tools/buf .tools/protoc-gen-go .tools/protoc-gen-go-grpc
PLUGINS := $(notdir $(patsubst %/main.go,%,$(wildcard plugins/*/main.go)))

.PHONY: build demo bench test lint generate clean

# cogdiag finds its plugins beside itself.
build: export CGO_ENABLED = 0
build:
	go build -trimpath -o bin/ ./host/cmd/cogdiag
	$(foreach name,$(PLUGINS),go build -trimpath -o bin/cogdiag-plugin-$(name) ./plugins/$(name) &&) true

demo: build
	rm -rf demo
	bin/cogdiag simulate demo/school
	bin/cogdiag train demo/school --out demo/school.model
	bin/cogdiag diagnose demo/school.model demo/school/new --student s501

# DATA may name dataset folders, and BASELINE a program to time beside train: see docs/speed.md.
bench: build
	python3 bench/commands/train.py $(DATA) $(if $(BASELINE),--baseline $(BASELINE))
	COGDIAG_BENCH_DATA=$(abspath $(firstword $(DATA))) go test -run '^$$' -bench Diagnose -benchtime 3s ./host/internal/api

# Tests run plugins that they build, so Go cannot tell when a cached result is stale.
test:
	go test -count=1 ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run --allow-parallel-runners ./...

generate: $(GENERATORS)
	PATH="$(CURDIR)/.tools:$$PATH" buf generate --template sdk/proto/buf.gen.yaml
	go generate ./...

clean:
	rm -rf bin dist demo .tools

# Tools are installed by version, which keeps them out of go.mod.
.tools/golangci-lint: TOOL = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
.tools/buf: TOOL = github.com/bufbuild/buf/cmd/buf@v1.75.0
.tools/protoc-gen-go: TOOL = google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
.tools/protoc-gen-go-grpc: TOOL = google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
$(GOLANGCI_LINT) $(GENERATORS):
	GOBIN="$(CURDIR)/.tools" go install $(TOOL)
