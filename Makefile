PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test test-soak test-editors test-agents validate-plugins vsix lint docs screenshot bench bench-anchors bench-guard

demo: .venv/installed
	@PYTHONPATH=tests/support $(BIN)/python tests/scripts/demo.py

# If GitHub's schema cannot be fetched, the tests that need it are skipped, or fail in CI.
test: SELECTION = not soak and not gitea
test-soak: SELECTION = soak and not gitea
test test-soak: .venv/installed
	-PYTHONPATH=tests/support $(BIN)/python -m fake_github.specs
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal -m '$(SELECTION)' $(ARGS)

# What depends on object ids again in SHA-256 repositories, and what depends on refs with reftable too.
WITH_SHA256 = tests/store tests/gate tests/workflow/team tests/workflow/reading \
	tests/workflow/test_rounds.py tests/workflow/test_purging.py tests/checkout/test_whole_change.py
WITH_REFTABLE = tests/store/test_exchange.py tests/store/test_writing.py \
	tests/store/test_repository_kinds.py tests/workflow/reading/test_comparing.py \
	tests/gate/test_receiving.py tests/gate/test_landings.py
IN_SHA256 = TEST_OBJECT_FORMAT=sha256 $(BIN)/python -m pytest --numprocesses auto --dist worksteal
.PHONY: test-sha256 bench-sha256
test-sha256: .venv/installed
	$(IN_SHA256) $(WITH_SHA256) $(ARGS)
	PATH="$${NEWER_GIT:+$$NEWER_GIT:}$$PATH" TEST_REF_FORMAT=reftable $(IN_SHA256) -m 'not soak' $(WITH_REFTABLE) $(ARGS)

# Installs real editors and drives them. A browser can drop input under load, so a failure is
# tried once more, and reported as a rerun.
test-editors: .venv/installed
	.ci/editors
	cd plugins/vscode && npm run lint
	$(BIN)/python -m pytest tests/editors --reruns 1 -rR

# Starts a real Gitea on loopback, one for each worker.
GITEA_VERSION = 1.25.5
.PHONY: test-gitea
test-gitea: .venv/installed .tools/gitea/installed-$(GITEA_VERSION)
	PYTHONPATH=tests/support $(BIN)/python -m fake_github.specs
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m gitea tests/forge tests/promises $(ARGS)

.tools/gitea/installed-$(GITEA_VERSION):
	rm -rf .tools/gitea
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/gitea --channel conda-forge gitea=$(GITEA_VERSION)
	@touch $@

vsix:
	cd plugins/vscode && npm ci --no-audit --no-fund --ignore-scripts && npm run package

CLAUDE_VERSION = 2.1.358
CLAUDE = .tools/claude/node_modules/.bin/claude
CLAUDE_INSTALLED = .tools/claude/installed-$(CLAUDE_VERSION)

# Drives the real Claude Code, offline, against a scripted model.
test-agents: .venv/installed $(CLAUDE_INSTALLED)
	PYTHONPATH=tests/support $(BIN)/python -m fake_github.specs
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal tests/claude_code $(ARGS)

validate-plugins: $(CLAUDE_INSTALLED)
	home=$$(mktemp -d); status=0; \
	for folder in . plugins/review plugins/github plugins/guard plugins/acpx; do \
		env -i PATH="$$PATH" HOME="$$home" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
			$(CLAUDE) plugin validate --strict $$folder || status=1; \
	done; rm -rf "$$home"; exit $$status

$(CLAUDE_INSTALLED):
	npm install --silent --no-audit --no-fund --save-exact --prefix .tools/claude \
		@anthropic-ai/claude-code@$(CLAUDE_VERSION)
	@rm -f .tools/claude/installed-*; touch $@

lint: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	for platform in linux darwin win32; do \
		$(BIN)/mypy --strict --platform $$platform --cache-dir .mypy_cache/$$platform gitreview || exit; \
	done
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python tests/support/reference.py docs
	$(BIN)/python tests/promises/interface.py

# Runs the commands of the acpx plugin with the real acpx and a stub agent.
.PHONY: test-acpx
test-acpx: .venv/installed
	.ci/acpx
	$(BIN)/python -m pytest tests/acpx $(ARGS)

# Drives real agents, offline, against a scripted model. AGENTS may also name copilot and opencode.
AGENTS = codex gemini
codex_PACKAGE = @openai/codex@0.177.3
copilot_PACKAGE = @github/copilot@1.0.102
gemini_PACKAGE = @google/gemini-cli@0.72.0
opencode_PACKAGE = opencode-ai@1.19.5
.PHONY: test-other-agents
test-other-agents: .venv/installed
	$(foreach name,$(AGENTS),npm install --silent --no-audit --no-fund --prefer-offline --save-exact \
		--prefix .tools/$(name) $($(name)_PACKAGE) &&) true
	$(BIN)/python -m pytest tests/other_agents -k '$(subst $() , or ,$(AGENTS))' $(ARGS)

# Lints and type-checks the browser's scripts, and drives Chromium, which must be on PATH.
.PHONY: test-web
test-web: .venv/installed
	cd tests/web/browser && npm ci --silent --no-audit --no-fund --ignore-scripts && npm run lint
	$(BIN)/python -m pytest tests/web/browser --reruns 1 -rR $(ARGS)

screenshot: .venv/installed
	PYTHONPATH=tests/support $(BIN)/python tests/scripts/screenshot.py docs/ui.png
	PYTHONPATH=tests/support $(BIN)/python tests/scripts/screenshot_web.py docs/web.png

bench: .venv/installed
	PYTHONPATH=tests/support $(BIN)/python tests/benchmarks/speed.py $(ARGS)

bench-sha256: .venv/installed
	PYTHONPATH=tests/support $(BIN)/python tests/benchmarks/object_formats.py $(ARGS)

bench-guard: .venv/installed
	$(BIN)/python tests/benchmarks/guard.py

SCORE = $(BIN)/python tests/benchmarks/anchors/score.py tests/benchmarks/anchors/cases.jsonl
SCORE_KINDS = $(subst cases.jsonl,kinds.jsonl,$(SCORE))
bench-anchors: .venv/installed
	$(SCORE) --min-right 97 --max-misplaced 0.5 --min-exact 95 --min-class-right 92
	$(SCORE) --without-blobs --min-right 85 --max-misplaced 1.5
	$(SCORE_KINDS) --min-right 90 --max-misplaced 3
	$(SCORE_KINDS) --without-blobs --min-right 80 --max-misplaced 6

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	@touch $@
