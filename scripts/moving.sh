# shellcheck shell=bash
# What scripts/from-sqlmesh and scripts/from-dbt share. The tool builds two databases alike. Assent
# takes one over, the tool goes on with the other, and after each step they must hold the same rows.
#
# The caller names its `project` and defines `build DATABASE DAY`, which has the tool build every
# day before DAY of January 2024.

root=$PWD
stage=$(mktemp -d)
servers=()
# PostgreSQL runs as another user where this runs as root.
chmod 755 "$stage"
trap 'kill "${servers[@]}"; wait; rm -rf "$stage"' EXIT

say() { printf '\n== %s\n' "$*"; }
fail() { echo "$*" >&2; exit 1; }
on() { psql -XqAt -v ON_ERROR_STOP=1 -d "$@"; }
at() { echo "2024-01-0$1T01:00:00Z"; }

# install NAME REQUIREMENT...
install() {
  local tools=$root/target/$1
  shift
  [ -x "$tools/bin/uv" ] || { python3 -m venv "$tools" && "$tools/bin/pip" install -q uv; }
  "$tools/bin/uv" pip install -q -p "$tools" "$@"
  PATH=$tools/bin:$PATH
}

# expect CODE COMMAND...
expect() {
  local wanted=$1 code=0
  shift
  "$@" || code=$?
  [ "$code" = "$wanted" ] || fail "$*: expected exit code $wanted, not $code"
}

# serve NAME FLAG...
serve() {
  local folder=$stage/$1
  shift
  assent dev --data-dir "$folder" --port 0 "$@" >"$folder.log" 2>&1 </dev/null &
  servers+=($!)
  until [ -f "$folder/dev.env" ]; do
    kill -0 $! 2>/dev/null || fail "$(cat "$folder.log")"
    sleep 0.1
  done
}

# load DAY: that day's orders come, a customer changes, and the source forgets all but three days.
load() {
  local database
  for database in moved stayed; do
    on "$database" -v day="$1" -v tier="$2" <<'SQL'
INSERT INTO raw.orders
SELECT n, n % 2 + 1, DATE '2023-12-31' + :day, n * 1.5 FROM generate_series(:day * 10 - 9, :day * 10) n;
UPDATE raw.customers SET tier = :'tier', updated_at = DATE '2023-12-31' + :day WHERE id = 1;
DELETE FROM raw.orders WHERE day < DATE '2023-12-29' + :day;
SQL
  done
}

rows() {
  on "$1" <<'SQL'
SELECT format('SELECT %L, to_jsonb(t)::text FROM shop.%I t ORDER BY 2', relname, relname) FROM pg_class
WHERE relnamespace = 'shop'::regnamespace AND relkind IN ('r', 'v') ORDER BY relname \gexec
SQL
}

# same ORDERS: both databases agree, and the consumer's view counts that many.
same() {
  rows stayed >"$stage/stayed.rows"
  rows moved | diff "$stage/stayed.rows" - || fail "Assent's rows are not the tool's."
  [ "$(on moved -c 'SET ROLE analyst' -c 'TABLE bi.orders')" = "$1" ] || fail "The consumer does not see $1 orders."
  echo "Both have the same $(wc -l <"$stage/stayed.rows") rows."
}

# release PLAN.json
release() {
  local id
  id=$(jq -r .id "$1")
  assent approve "$id" --as reviewer
  assent promote "$id"
}

prepare() {
  if [ -z "${ASSENT_BIN:-}" ]; then cargo build --locked; fi
  PATH=$(dirname "${ASSENT_BIN:-${CARGO_TARGET_DIR:-$root/target}/debug/assent}"):$PATH
  unset ASSENT_URL ASSENT_TOKEN ASSENT_DATABASE_URL
  export ASSENT_HOME=$stage ASSENT_PROJECT=shop

  say "A warehouse, and a production that the tool owns"
  # This one is only here for its PostgreSQL, in which Assent starts with no right to read.
  serve server --jobs 0
  [[ $(cat "$stage/server/dev.env") =~ WAREHOUSE_URL=postgresql://postgres:([^@]*)@127.0.0.1:([0-9]*) ]]
  export PGHOST=127.0.0.1 PGUSER=postgres PGPASSWORD=${BASH_REMATCH[1]} PGPORT=${BASH_REMATCH[2]}
  on postgres -c "REVOKE pg_read_all_data FROM assent_reader" -c "CREATE ROLE tool LOGIN PASSWORD 'tool'" \
    -c "CREATE ROLE analyst" -c "CREATE DATABASE moved OWNER tool" -c "CREATE DATABASE stayed OWNER tool"
  cp -R "$root/tests/moving/${project:?}" "$stage/shop"
  cd "$stage/shop" || exit
  local database
  for database in moved stayed; do
    on "$database" -f "$root/tests/moving/sources.sql"
    build "$database" 4
  done
  load 4 gold
  for database in moved stayed; do build "$database" 5; done
  on moved -c "CREATE SCHEMA bi AUTHORIZATION analyst" -c "GRANT USAGE ON SCHEMA shop TO analyst" \
    -c "GRANT SELECT ON shop.orders TO analyst" -c "SET ROLE analyst" \
    -c "CREATE VIEW bi.orders AS SELECT count(id) FROM shop.orders"
  same 40
}

shadow() {
  say "The logins, and the doctor"
  assent logins --warehouse "postgresql://127.0.0.1:$PGPORT/moved" --save "$stage/logins.env" | on moved
  set -a
  # shellcheck source=/dev/null
  . "$stage/logins.env"
  set +a
  expect 1 assent doctor
  expect 1 assent doctor --sql | on moved
  assent doctor >/dev/null

  say "A shadow"
  serve assent --own-warehouse
  assent project create --scheduler false
  assent shadow --execution-time "$(at 5)"
  same 40
}

# Leaves the plan in adopt.json.
propose() {
  say "An adoption"
  expect 1 assent doctor --adopt --sql | on moved
  assent doctor --adopt >/dev/null
  expect 3 assent adopt --execution-time "$(at 5)" --json >"$stage/adopt.json"
  expect 3 assent show
  jq -e 'all(.changes[].rows; .added + .removed + .changed == 0 and .unchanged > 0)' "$stage/adopt.json" >/dev/null ||
    fail "The adoption moves rows."
}

live_and_leave() {
  say "The tool runs once more before the release"
  load 5 platinum
  build moved 6
  build stayed 6
  release "$stage/adopt.json"
  same 50

  say "The next interval"
  load 6 gold
  assent run --execution-time "$(at 7)"
  build stayed 7
  same 60

  say "A change"
  sed -i.old 's/SUM(total) AS revenue/SUM(total) * 2 AS revenue, COUNT(*) AS orders/' models/revenue.sql
  rm models/revenue.sql.old
  expect 3 assent plan --execution-time "$(at 7)" --json >"$stage/change.json"
  release "$stage/change.json"
  build stayed 7
  same 60

  say "An ejection"
  if ! assent eject --owner tool --dry-run 2>"$stage/refusal"; then
    grep -F 'GRANT "analyst"' "$stage/refusal"
    on moved -c "GRANT analyst TO assent_publisher"
  fi
  assent eject --owner tool --to "$stage/export"
  kill "${servers[1]}"
  wait "${servers[1]}"
  unset 'servers[1]'
  on moved -c "SET client_min_messages = warning" -c "DROP SCHEMA _assent, _assent_data, _assent_stage, _assent_shown CASCADE"
  same 60
  diff -r models "$stage/export/code/models"
  (cd "$stage/export" && assent verify record.jsonl --key signing-key.pub --plan plans/1.json --plan plans/2.json)
}
