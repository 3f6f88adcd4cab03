# Needs only Python 3.11 or later, git and make. Everything is installed into .venv.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip --disable-pip-version-check install --quiet

.PHONY: demo install test lint dist pins

demo: install
	$(BIN)/council-gate demo

install: $(VENV)/runtime.installed

test: $(VENV)/dev.installed
	$(BIN)/pytest --quiet --numprocesses auto

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The wheel is built from the source archive, so a file that the archive lacks shows here.
dist: install
	rm -rf dist
	$(BIN)/hatchling build --target sdist
	$(BIN)/python -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir dist dist/*.tar.gz

# Run after a change to the dependencies. Needs uv. To move every pin: make pins UV_FLAGS=--upgrade
PIN = uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--no-header --no-annotate $(UV_FLAGS)
BUILD_NEEDS = import tomllib; \
	print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], "editables", sep="\n")
pins:
	$(PYTHON) -c '$(BUILD_NEEDS)' | $(PIN) - -o requirements/build.txt
	echo uv | $(PIN) - -o requirements/uv.txt
	$(PIN) pyproject.toml requirements/ci.in --all-extras -c requirements/build.txt -o requirements/ci.txt
	$(PIN) pyproject.toml --extra dev -c requirements/ci.txt -o requirements/dev.txt
	$(PIN) pyproject.toml --extra prices -c requirements/ci.txt -o requirements/runtime.txt

# The pins are complete. Left to resolve them, pip 23 takes the newest release of a pinned package
# that another needs with an extra, then refuses it.
# With no index, the last step fails if the pins no longer satisfy pyproject.toml.
EXTRAS_runtime = prices
EXTRAS_dev = dev
EXTRAS_ci = dev,local
$(VENV)/%.installed: requirements/%.txt requirements/build.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(PIP) --no-deps --require-hashes -r requirements/build.txt -r $<
	$(PIP) --no-index --no-build-isolation --editable '.[$(EXTRAS_$*)]'
	touch $@
