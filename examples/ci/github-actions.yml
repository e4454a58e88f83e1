# Copy to .github/workflows/assent.yml. It takes two repository variables: ASSENT_URL, and
# ASSENT_SOURCE, the git URL that Assent is installed from. No secret is stored.
name: Assent

on:
  pull_request:
    # `edited`, because the title and any `/expect` lines of the description are the plan's intent.
    types: [opened, synchronize, reopened, edited]

permissions:
  contents: read
  id-token: write

concurrency:
  group: assent-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-latest
    env:
      ASSENT_URL: ${{ vars.ASSENT_URL }}
      ASSENT_SOURCE: ${{ vars.ASSENT_SOURCE }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the commits' authors may not approve
          persist-credentials: false
      - id: installed
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/assent
          key: assent-1 # raise it to upgrade
      - if: steps.installed.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$ASSENT_SOURCE" assent-server
      # The bot's check guards the merge. Without the bot, leave out --allow-waiting.
      - run: assent ci --allow-waiting --junit assent.xml
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: assent
          path: assent.xml
