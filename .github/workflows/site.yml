name: Test and publish

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The wheels of earlier versions are built from their commits.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements*.txt
      - name: Install micromamba, which fetches Quarto and R
        uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: python3 make.py setup
      - name: Install Chromium
        # Ubuntu's own package only points to a snap.
        run: |
          .venv/bin/playwright install --with-deps chromium
          .venv/bin/python - >> "$GITHUB_ENV" <<'END'
          from playwright.sync_api import sync_playwright
          with sync_playwright() as playwright:
              print(f"CHROMIUM={playwright.chromium.executable_path}")
          END
      - name: Work out the site's address
        # Set the repository variable SITE_URL if the site has a domain of its own.
        env:
          CUSTOM: ${{ vars.SITE_URL }}
        run: echo "SITE_URL=${CUSTOM:-https://$GITHUB_REPOSITORY_OWNER.github.io/${GITHUB_REPOSITORY#*/}}" >> "$GITHUB_ENV"
      - run: bash .ci/run
      - uses: actions/upload-pages-artifact@v5
        if: github.event_name == 'push' && github.ref == 'refs/heads/main'
        with:
          path: _site

  publish:
    needs: test
    if: github.event_name == 'push' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
