.PHONY: demo demo-trino stop test trino-test lint openapi setup

# The tests spend much of their time waiting for servers. They share one PostgreSQL's connections.
THREADS ?= 4

# Plays a change from edit to release on the example project, and leaves the service running.
demo: setup
	cargo build --locked
	@scripts/demo "$${CARGO_TARGET_DIR:-target}/debug/assent"

# The same on a local Trino, which the first run fetches.
demo-trino: setup
	cargo build --locked
	@scripts/demo --trino "$${CARGO_TARGET_DIR:-target}/debug/assent"

stop:
	@scripts/demo --stop

test: setup
	@scripts/python
	cargo test --locked -- --test-threads $(THREADS)

# Starts a local Trino for them, unless one is running. ONLY=NAME picks among them.
trino-test: setup
	@scripts/trino-test $(ONLY)

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

# Rewrites openapi/ from the code.
openapi: setup
	UPDATE_OPENAPI=1 cargo test --locked --test it -- openapi schema_of_the_rules

setup:
	@scripts/setup
