# The development environment lives outside the tree: Claude Code copies a plugin's folder whole.
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sadd
VENV := $(CACHE)/dev-$(firstword $(shell cksum < requirements-dev.lock))
PYTHON := PYTHONPATH="$(CURDIR)/helpers:$(CURDIR)" "$(VENV)/bin/python"

.PHONY: help demo install uninstall test lint build locales bench lock environment

help:
	@sed -n 's/^\([a-z]*\):.*## /make \1:\t/p' Makefile | expand -t 18

demo: environment ## both workflows in the real Claude Code, with a scripted model
	@$(PYTHON) -m stage.demo

install: ## install the plugin in your own Claude Code
	@helpers/launch install

uninstall: ## remove it again
	@helpers/launch uninstall

test: environment ## every test, those in the real host included
	@sh stage/system-packages.sh
	$(PYTHON) -m pytest -n auto --maxprocesses 8 -q -rs $(ARGS)

lint: environment ## ruff, mypy, the mod's types, and stale rendered files
	$(PYTHON) -m ruff check --no-cache .
	$(PYTHON) -m ruff format --no-cache --check .
	$(PYTHON) -m mypy --cache-dir "$(CACHE)/mypy"
	$(PYTHON) -m sadd.setup.build --check
	$(PYTHON) -m stage.typecheck

build: environment ## render skills, commands, agents and manifests from templates/
	$(PYTHON) -m sadd.setup.build

locales: environment ## bring locales/*.po up to date with the source; ARGS=de begins a language
	@$(PYTHON) -m stage.locales $(ARGS)

bench: environment ## what the orchestration costs, beside its targets
	@$(PYTHON) -m bench $(ARGS)

LOCK := "$(VENV)/bin/uv" pip compile -q pyproject.toml --universal --python-version 3.11 --no-header --no-annotate
lock: environment ## pin the dependencies in pyproject.toml again
	$(LOCK) --generate-hashes -o helpers/requirements.lock
	$(LOCK) --extra api --group dev -c helpers/requirements.lock -o requirements-dev.lock

environment:
	@test -x "$(VENV)/bin/python" || sh helpers/bootstrap.sh "$(VENV)" requirements-dev.lock
