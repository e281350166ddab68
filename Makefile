GOLANGCI_LINT := .tools/golangci-lint
GENERATORS := .tools/buf .tools/protoc-gen-go .tools/protoc-gen-go-grpc
AXE_CORE := .tools/axe/node_modules/axe-core/axe.min.js
PRETTIER := .tools/prettier/node_modules/.bin/prettier
PLUGINS := $(notdir $(patsubst %/main.go,%,$(wildcard plugins/*/main.go)))
# Each Python has a virtual environment of its own. The second also sees TORCH_PYTHON's packages, so a PyTorch that
# is there already is not downloaded again.
PYTHON ?= python3
TORCH_PYTHON ?= $(PYTHON)
VENV := .venv/plain
TORCH_VENV := .venv/torch
PYTHON_NEEDS := sdk/python/pyproject.toml sdk/python/requirements-dev.txt

.PHONY: build demo bench timings command-timings route-timings test test-go test-race test-postgres test-python test-python-lowest test-torch test-browser lint generate clean

BIN := bin
GO_BUILD = go build -trimpath -ldflags '$(GO_LDFLAGS)'

# cogdiag finds its plugins beside itself.
build: export CGO_ENABLED = 0
build:
	$(GO_BUILD) -o $(BIN)/ ./host/cmd/cogdiag
	$(foreach name,$(PLUGINS),$(GO_BUILD) -o $(BIN)/cogdiag-plugin-$(name) ./plugins/$(name) &&) true

demo: build
	rm -rf demo
	bin/cogdiag simulate demo/school --quizzes 10 --students 90 --exercises 160 --concepts 8 --max-tags 1
	bin/cogdiag train demo/school --out demo/school.model
	bin/cogdiag diagnose demo/school.model demo/school/new --student s91
	bin/cogdiag report demo/school.model demo/school --group 'Class 1' --out demo/class.html
	@echo
	@echo 'demo/class.html says what to teach one class next, after a term of ten quizzes: open it in a browser.'
	@echo 'For the console on the whole school, run'
	@echo '    bin/cogdiag serve --store demo/store --load school=demo/school.model --dataset school=demo/school'
	@echo 'Then open http://127.0.0.1:8080 and sign in with the key that it shows.'

# DATA may name dataset folders, and BASELINE a program to time beside train: see docs/speed.md.
bench: build
	python3 bench/commands/train.py $(DATA) $(if $(BASELINE),--baseline $(BASELINE))
	COGDIAG_BENCH_DATA=$(abspath $(firstword $(DATA))) go test -run '^$$' -bench Diagnose -benchtime 3s ./host/internal/api

timings: command-timings route-timings

command-timings: build
	.ci/with-postgres.sh sh -c 'python3 bench/commands/shapes.py --postgres "$$COGDIAG_TEST_POSTGRES"' >bench/commands.md

# The first model is timed on every route and both stores, and the others on a few routes.
TIMED_MODELS := simplecd,ncdm,kancd,mirt,sigam,fuzzycdf-sigam sweeps=100,dina,dino,gdina,factors
route-timings: build
	.ci/with-postgres.sh sh -c \
		'go run ./bench/server routes --postgres "$$COGDIAG_TEST_POSTGRES" --model "$(TIMED_MODELS)"' >bench/routes.md

test: test-go test-python

# Tests run plugins that they build, so Go cannot tell when a cached result is stale.
test-go:
	go test -count=1 ./...

# The packages whose goroutines share state. The numerical ones only split loops, and run many times slower this way.
# The race detector needs a C compiler.
RACE_PACKAGES := api auth jobs memory peers service store supervisor text worker
test-race:
	CGO_ENABLED=1 go test -count=1 -race $(RACE_PACKAGES:%=./host/internal/%/...) ./sdk/client ./plugins/embedder

# The tests that keep a store, on a throw-away PostgreSQL. Without one they use a folder, or are skipped.
test-postgres:
	.ci/with-postgres.sh go test -count=1 -timeout 30m ./host/internal/store/postgres ./host/internal/api
	.ci/with-postgres.sh go test -count=1 -run Database ./host/cmd/cogdiag

test-python: build $(VENV)/ready
	$(VENV)/bin/python -m pytest -q sdk/python/tests --ignore sdk/python/tests/with_torch

# The tests' own health checker is installed without its requirements, which would raise the others.
test-python-lowest: build
	$(PYTHON) -m venv .venv/lowest
	.venv/lowest/bin/pip install -q -e sdk/python pytest 'flit_core<4' \
		$$(sed -nE 's/^  "([a-z]+)>=([0-9.]+)".*/\1==\2/p' sdk/python/pyproject.toml)
	.venv/lowest/bin/pip install -q --no-deps grpcio-health-checking==1.70.0
	.venv/lowest/bin/python -m pytest -q sdk/python/tests --ignore sdk/python/tests/with_torch

# mypy is here because it needs PyTorch's types. The templates share a file name, so each has a run of its own.
test-torch: build $(TORCH_VENV)/ready
	$(TORCH_VENV)/bin/python -m pytest -q sdk/python/tests/with_torch
	$(TORCH_VENV)/bin/python -m mypy sdk/python/cogdiag examples bench
	$(foreach file,$(wildcard host/internal/scaffold/templates/python/*/*.py),$(TORCH_VENV)/bin/python -m mypy $(file) &&) true

# This needs chromedriver, firefox-esr and pdftotext on PATH, and npm to fetch the accessibility checker.
BROWSERS ?= chromium firefox
test-browser: $(AXE_CORE)
	$(foreach name,$(BROWSERS),BROWSER=$(name) AXE_CORE=$(abspath $(AXE_CORE)) \
		go test -count=1 -timeout 20m -tags browser ./host/internal/console &&) true

$(AXE_CORE):
	npm install --prefix .tools/axe --ignore-scripts --no-audit --no-fund axe-core@4.14.1

$(PRETTIER):
	npm install --silent --prefix .tools/prettier --ignore-scripts --no-audit prettier@3.10.3

lint: $(GOLANGCI_LINT) $(VENV)/ready $(PRETTIER)
	$(GOLANGCI_LINT) run --allow-parallel-runners ./...
	cd examples/twopl && ../../$(GOLANGCI_LINT) run --allow-parallel-runners ./...
	$(VENV)/bin/ruff check --no-cache
	$(VENV)/bin/ruff format --no-cache --check
	$(PRETTIER) --check 'host/internal/console/static/*.{js,css}'

$(VENV)/ready: $(PYTHON_NEEDS)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q -e sdk/python -r sdk/python/requirements-dev.txt
	touch $@

$(TORCH_VENV)/ready: $(PYTHON_NEEDS) examples/python/requirements.txt
	$(TORCH_PYTHON) -m venv --system-site-packages $(TORCH_VENV)
	$(TORCH_VENV)/bin/pip install -q -e 'sdk/python[torch]' -r sdk/python/requirements-dev.txt -r examples/python/requirements.txt
	touch $@

generate: $(GENERATORS) $(VENV)/ready
	PATH="$(CURDIR)/.tools:$$PATH" buf generate --template sdk/proto/buf.gen.yaml
	go generate ./...
	cd examples/twopl && go mod tidy
	$(VENV)/bin/pip install -q grpcio-tools==1.86.1
	$(VENV)/bin/python -m grpc_tools.protoc -Icogdiag/plugin=sdk/proto --python_out=sdk/python --pyi_out=sdk/python cogdiag/plugin/plugin.proto

clean:
	rm -rf bin dist demo .tools .venv

# Tools are installed by version, which keeps them out of go.mod.
.tools/golangci-lint: TOOL = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
.tools/buf: TOOL = github.com/bufbuild/buf/cmd/buf@v1.75.0
.tools/protoc-gen-go: TOOL = google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
.tools/protoc-gen-go-grpc: TOOL = google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
.tools/kustomize: TOOL = sigs.k8s.io/kustomize/kustomize/v5@v5.8.1
.tools/govulncheck: TOOL = golang.org/x/vuln/cmd/govulncheck@v1.11.0
$(GOLANGCI_LINT) $(GENERATORS) .tools/kustomize .tools/govulncheck:
	GOBIN="$(CURDIR)/.tools" go install $(TOOL)

# Installing and releasing: see docs/install.md.
PREFIX ?= /usr/local
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
VERSION := $(shell sed -n 's/^const version = "\(.*\)"$$/\1/p' host/cmd/cogdiag/version.go)
PROGRAMS := cogdiag $(PLUGINS:%=cogdiag-plugin-%)
WHEEL := cogdiag-$(VERSION)-py3-none-any.whl
ROOT = $(DESTDIR)$(PREFIX)
COMPLETION_bash := share/bash-completion/completions/cogdiag
COMPLETION_zsh := share/zsh/site-functions/_cogdiag
COMPLETION_fish := share/fish/vendor_completions.d/cogdiag.fish
SHELLS := bash zsh fish
COMPOSE ?= docker compose
DOCKERFILE_UTILS := .tools/node_modules/.bin/dockerfile-utils

.PHONY: install uninstall wheel dist test-install test-arm64 test-replicas test-cluster lint-deploy vulncheck

# The completions come from bin/, which can run here even when BIN is for another platform.
install: build
	umask 022 && mkdir -p "$(ROOT)/bin" $(foreach name,$(SHELLS),"$(ROOT)/$(dir $(COMPLETION_$(name)))")
	install -m 755 $(PROGRAMS:%=$(BIN)/%) "$(ROOT)/bin"
	umask 022 $(foreach name,$(SHELLS),&& bin/cogdiag completion $(name) >"$(ROOT)/$(COMPLETION_$(name))")

uninstall:
	rm -f $(PROGRAMS:%="$(ROOT)/bin/%") $(foreach name,$(SHELLS),"$(ROOT)/$(COMPLETION_$(name))")

wheel: .venv/wheel/bin/pip
	.venv/wheel/bin/pip wheel -q --disable-pip-version-check --no-deps --wheel-dir dist ./sdk/python
	chmod 644 dist/$(WHEEL)

.venv/wheel/bin/pip:
	$(PYTHON) -m venv .venv/wheel

dist: $(PLATFORMS:%=archive-%)
	cd dist && shasum -a 256 $(PLATFORMS:%=cogdiag-$(VERSION)-%.tar.gz) $(WHEEL) >SHA256SUMS

# An archive is what make install writes, with the wheel and the manual.
archive-%: NAME = cogdiag-$(VERSION)-$*
archive-%: STAGE = .tools/dist/$(NAME)
archive-%: build wheel
	rm -rf $(STAGE)
	$(MAKE) install GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) GO_LDFLAGS='-s -w' \
		BIN=.tools/dist/$* DESTDIR= PREFIX=$(STAGE)
	mkdir -p $(STAGE)/share/cogdiag/bench
	cp bench/*.md $(STAGE)/share/cogdiag/bench
	cp -R dist/$(WHEEL) $(wildcard *.md) docs deploy $(STAGE)/share/cogdiag
	rm -f $(STAGE)/share/cogdiag/deploy/postgres/.env
	chmod -R u=rwX,go=rX $(STAGE)
	tar --owner=0 --group=0 --numeric-owner -C .tools/dist -czf dist/$(NAME).tar.gz $(NAME)

test-install: dist
	PYTHON=$(PYTHON) .ci/install.sh $(VERSION)

# arm64 fuses multiplications with additions, so the same Go rounds differently there. The flags are those of build,
# whose compiled packages this then shares.
test-arm64:
	GOARCH=arm64 CGO_ENABLED=0 go test -count=1 -trimpath -exec qemu-aarch64 ./internal/kernel

test-replicas:
	go test -count=1 -tags haproxy -run Replicas ./host/cmd/cogdiag

# Three servers on PostgreSQL behind HAProxy, through KILLS kills and a failover. The full form is KILLS=100.
KILLS ?= 12
test-cluster:
	go test -count=1 -v -timeout 1h -tags haproxy -run Cluster ./host/cmd/cogdiag -kills $(KILLS)

# None of these needs a network, a cluster or an engine. systemd only warns of a misspelt line, so any output is a fault.
lint-deploy: build .tools/kustomize .venv/deploy/ready $(DOCKERFILE_UTILS)
	shellcheck .ci/run .ci/install.sh .ci/with-postgres.sh deploy/postgres/upgrade.sh
	haproxy -c -f deploy/haproxy.cfg
	haproxy -c -f deploy/postgres/haproxy.cfg
	COGDIAG_API_KEY=key POSTGRES_PASSWORD=password $(COMPOSE) -f deploy/postgres/compose.yaml config --quiet
	sed 's|/usr/local/bin|$(CURDIR)/bin|' deploy/cogdiag.service >.tools/cogdiag.service
	said=$$(systemd-analyze verify .tools/cogdiag.service 2>&1) && [ -z "$$said" ] || { echo "$$said"; false; }
	$(DOCKERFILE_UTILS) lint Dockerfile
	$(DOCKERFILE_UTILS) lint deploy/kubernetes/Dockerfile
	.tools/kustomize build deploy/kubernetes >.tools/manifests.yaml
	.tools/kustomize build deploy/postgres/kubernetes >.tools/manifests-postgres.yaml
	.venv/deploy/bin/kubernetes-validate --strict -k 1.30 .tools/manifests.yaml .tools/manifests-postgres.yaml

$(DOCKERFILE_UTILS):
	npm install --silent --no-audit --ignore-scripts --prefix .tools dockerfile-utils@0.16.3

.venv/deploy/ready:
	$(PYTHON) -m venv .venv/deploy
	.venv/deploy/bin/pip install -q --no-compile kubernetes-validate==1.37.0
	touch $@

# echo v4 has no fix for these two. They concern trusting forwarded addresses and the proxy middleware, which
# .golangci.yml forbids.
EXCUSED_ADVISORIES := GO-2026-6872 GO-2026-6875

# The Go vulnerability database is also a module, so this works wherever go build does. Its version gives its date.
# govulncheck cannot pass over an advisory, so it reads a copy of the database without the excused ones.
vulncheck: .tools/govulncheck
	set -e; database=$$(go list -m -f '{{.Path}}@{{.Version}}' golang.org/x/vulndb@latest); echo $$database; \
	go mod download $$database; rm -rf .tools/advisories; mkdir .tools/advisories; \
	cp "$$(go env GOMODCACHE)/$$database"/data/osv/*.json .tools/advisories
	rm -f $(EXCUSED_ADVISORIES:%=.tools/advisories/%.json)
	for module in . examples/twopl; do .tools/govulncheck -C $$module -db "file://$(CURDIR)/.tools/advisories" ./... || exit; done
