# Scores every submission and publishes the site on GitHub Pages.
#
# To set it up, choose GitHub Actions as the source under Settings > Pages. Then give it the hidden
# gold in one of two ways, under Settings > Environments > github-pages, which pull requests cannot
# read:
#
# - The secret GOLD, of up to 48 kB, which is the folder gold/ as text:
#     tar -cJf - gold | base64 | tr -d '\n' | gh secret set GOLD --env github-pages
# - A private repository with the files of gold/ at its top. The variable GOLD_REPOSITORY is its
#   OWNER/NAME, and the secret GOLD_KEY the private half of a read-only deploy key for it.
#
# After correcting the gold, update the secret or that repository, and run this workflow by hand.
name: Publish the leaderboard

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: write
  pages: write
  id-token: write

concurrency:
  group: pages

defaults:
  run:
    shell: bash

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install tools/lexboard-*.whl
      - name: Get the gold from a private repository
        if: vars.GOLD_REPOSITORY != ''
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.GOLD_REPOSITORY }}
          ssh-key: ${{ secrets.GOLD_KEY }}
          path: gold
          persist-credentials: false
      - name: Get the gold from a secret
        env:
          GOLD: ${{ secrets.GOLD }}
        run: if [ -n "$GOLD" ]; then printenv GOLD | base64 --decode | tar -xJf -; fi
      - run: lexboard build .
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }} # Only for a gated dataset, such as multils.
      # On a protected branch this fails. Then run `lexboard build` and commit the file yourself.
      - name: Keep the day on which the gold changed
        continue-on-error: true
        run: |
          git add gold-versions.json
          if ! git diff --cached --quiet; then
            git -c user.name=github-actions -c user.email=github-actions@github.com \
              commit --message "Note the gold's version"
            git push
          fi
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - id: deployment
        uses: actions/deploy-pages@v4
