# Publishes the committed site to GitHub Pages. See docs/leaderboard.md.
name: Publish the leaderboard

on:
  push:
    branches: [main]
    paths: ["lexboard-results/site/**"]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/upload-pages-artifact@v4
        with:
          path: lexboard-results/site
      - id: deployment
        uses: actions/deploy-pages@v4
