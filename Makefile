.PHONY: demo stop test lint openapi setup

# Plays a change from edit to release on the example project, and leaves the service running.
demo: setup
	cargo build --locked
	@scripts/demo "$${CARGO_TARGET_DIR:-target}/debug/assent"

stop:
	@scripts/demo --stop

test: setup
	cargo test --locked

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

# Rewrites openapi/ from the code.
openapi: setup
	UPDATE_OPENAPI=1 cargo test --locked --test it -- openapi schema_of_the_rules

setup:
	@scripts/setup
