SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help

# Go builds that run side by side would each compile Dolt.
ifeq ($(MAKELEVEL),0)
.NOTPARALLEL:
endif

# A Go or Node that scripts/setup.sh fetched comes first. Debian keeps ip and nft in sbin.
export PATH := $(CURDIR)/build/tools/go/bin:$(CURDIR)/build/tools/node/bin:$(PATH):/usr/sbin:/sbin

# Tests run these programs instead of linking their own.
export DOLTSWARM_BIN := $(CURDIR)/build/bin/doltswarm
export DDOLT_BIN := $(CURDIR)/build/bin/ddolt
export BROWSERHOST := $(CURDIR)/build/tools/browserhost

VERSION := $(shell scripts/version.sh)
SEEDS ?= 1000
SOAK ?= 30m
FUZZTIME ?= 5m

# Not ./..., since some npm packages ship Go files.
PACKAGES := . ./app/... ./engine/... ./internal/...
# These mostly wait, so they start first and the others run meanwhile.
SLOW_PACKAGES := ./engine/integration ./app/desktop ./engine/transport/p2p
DESKTOP_TAGS := desktop,production,webkit2_41
# Without DWARF (-w), Dolt links much faster. Stack traces and profiles still have names.
GO_BUILD = go build -ldflags '-w -X github.com/doltswarm/doltswarm/app.Version=$(VERSION)'
GO_TEST := go test -ldflags=-w -vet=off -count=1 -timeout 20m
GOLANGCI_VERSION := v2.15.0
GOLANGCI := build/tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
WINDOW := frontend/dist/index.html
# With the folders, so that a deleted file counts as a change.
WINDOW_SOURCES := $(shell find frontend/src frontend/public) frontend/index.html frontend/vite.config.ts frontend/tsconfig.json
WINDOW_MODULES := frontend/node_modules/.package-lock.json
SPEC_MODULES := engine/specs/node_modules/.package-lock.json

ifeq ($(shell uname -s),Darwin)
export CGO_LDFLAGS += -framework UniformTypeIdentifiers
endif

# What each goal needs of scripts/setup.sh, which then runs once and so asks at most once.
needs.run := go node gtk
needs.build := $(needs.run)
needs.doltswarm := $(needs.run)
needs.ddolt := go
needs.browserhost := go
needs.frontend := node
needs.test-go := $(needs.build) testing
needs.test-window := go node browser
needs.test-specs := node
needs.test := $(needs.test-go) $(needs.test-window)
needs.test-embedding := go
needs.test-docs := go testing
needs.cross := go
needs.fuzz := go
needs.seeds := go
needs.soak := go testing
needs.race := go testing
needs.lint := $(needs.build) shellcheck
needs.bench := $(needs.build) bench
needs.screenshots := $(needs.test-window)
needs.package := $(needs.build) packaging
needs.package-test := $(needs.package) debootstrap
needs.icons := icons
needs.setup := $(needs.test) $(needs.lint) $(needs.bench) $(needs.package)

.PHONY: help run build doltswarm ddolt browserhost frontend test test-go test-window test-specs test-embedding \
	test-docs cross fuzz seeds soak race lint bench screenshots package package-test icons setup tools clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' Makefile

run: doltswarm ## Build the app and open it (ARGS='--dir DIR')
	build/bin/doltswarm $(ARGS)

build: doltswarm ddolt ## Write build/bin/doltswarm and build/bin/ddolt

doltswarm: frontend | tools
	$(GO_BUILD) -tags $(DESKTOP_TAGS) -o build/bin/doltswarm .

ddolt: | tools ## Write build/bin/ddolt alone, with no GTK or Node
	$(GO_BUILD) -o build/bin/ddolt ./app/cmd/ddolt

browserhost: | tools
	$(GO_BUILD) -o build/tools/browserhost ./app/cmd/browserhost

frontend: $(WINDOW)

$(WINDOW): $(WINDOW_SOURCES) $(WINDOW_MODULES)
	cd frontend && npm run --silent build -- --logLevel warn

test: build browserhost $(SPEC_MODULES) ## Run the three suites below, side by side
	@echo "Testing. Each suite reports when it ends."
	@$(MAKE) --no-print-directory --jobs 3 $(if $(filter output-sync,$(.FEATURES)),--output-sync) \
		$(addprefix --assume-old=,tools build browserhost) test-go test-window test-specs

# -o keeps the test programs, so that Go links only those that have changed.
test-go: build ## Go tests, with real processes, namespaces and window (ARGS='-run X')
	$(GO_TEST) -p 4 -o build/tools/tests/ $(SLOW_PACKAGES) $(PACKAGES) $(ARGS)

test-window: frontend browserhost ## The frontend's unit and browser tests
	cd frontend && npm test && npm run e2e

test-specs: $(SPEC_MODULES) ## The Quint model's checks
	cd engine/specs && npm test

test-embedding: | tools ## Build and run a separate Go module that imports engine
	scripts/test-embedding.sh

test-docs: ddolt ## Run the examples in the README, the docs and ddolt's help
	$(GO_TEST) ./docs $(ARGS)

cross: | tools ## Type-check both programs for macOS, Windows and Linux on Arm
	go run ./internal/crosscheck $(DESKTOP_TAGS) darwin/arm64 windows/amd64 linux/arm64

fuzz: | tools ## Run each fuzz test (FUZZTIME=5m)
	scripts/fuzz.sh $(FUZZTIME)

seeds: | tools ## Simulate the protocol under faults (SEEDS=1000)
	$(GO_TEST) -timeout 0 ./engine/core/sim -run TestSeeds -v -seeds $(SEEDS) $(ARGS)

soak: ddolt ## Run the soak test (SOAK=30m), then kill a member 200 times
	$(GO_TEST) -timeout 0 ./engine/integration -run '^TestSoak$$' -v -soak $(SOAK) $(ARGS)
	$(GO_TEST) -timeout 0 ./engine/integration -run '^TestKillAtRandomMoments$$' -v -kills 200 $(ARGS)

race: ddolt ## Go tests under the race detector; the first run rebuilds Dolt
	$(GO_TEST) -race -timeout 60m ./app/... ./engine/... ./internal/... $(ARGS)

lint: $(GOLANGCI) $(WINDOW_MODULES) ## go vet, golangci-lint, ESLint, tsc and ShellCheck
	go vet $(PACKAGES) ./docs
	go vet -tags $(DESKTOP_TAGS) . ./app/desktop
	$(GOLANGCI) run $(PACKAGES) ./docs
	cd frontend && npm run lint && npm run typecheck
	frontend/node_modules/.bin/eslint --max-warnings 0 --config scripts/eslint.config.mjs engine scripts
	shellcheck --external-sources --check-sourced .ci/run scripts/*.sh scripts/package/*.sh

bench: build ## Measure against plain Dolt and PouchDB (ARGS=-help)
	go run -ldflags=-w ./engine/integration/bench $(ARGS)

screenshots: frontend browserhost ## Take the pictures in docs/images again
	cd frontend && npm run screenshots

package: build ## Write a .deb and a tarball to build/bin
	scripts/package.sh '$(VERSION)' $(DESKTOP_TAGS)

package-test: package ## Install the .deb in a clean Debian root and use it there (as root)
	scripts/test-package.sh build/bin/doltswarm_*.deb

icons: | tools ## Render the PNG and ICO files from build/icon.svg
	rsvg-convert --width 1024 --output build/appicon.png build/icon.svg
	convert build/appicon.png -define icon:auto-resize=128,48,32,16 build/windows/icon.ico

setup: $(WINDOW_MODULES) $(SPEC_MODULES) $(GOLANGCI) ## Fetch everything now, and build nothing of ours
	go mod download

clean: ## Delete what was built or fetched
	rm -rf build/bin build/tools frontend/dist/* frontend/test-results {frontend,engine/specs}/node_modules

tools:
	@scripts/setup.sh $(sort $(foreach goal,$(MAKECMDGOALS),$(needs.$(goal))))

%/node_modules/.package-lock.json: %/package-lock.json | tools
	cd $* && npm ci --no-audit --no-fund

$(GOLANGCI): | tools
	GOBIN="$$PWD/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
