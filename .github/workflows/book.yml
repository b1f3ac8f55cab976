name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    env:
      BOOK_REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
      CHROMIUM: google-chrome # comes with the runner
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # a tenth of the size
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements*.txt
      - run: .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # Needs Settings > Pages > Source set to "GitHub Actions".
  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - name: Copy to the branch that Binder and Colab open, with the repository's address
        run: |
          sed -i 's|REPOSITORY = \\"|&'"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY|" notebooks/*.ipynb
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --all --message "Fill in the repository's address"
          git push --force origin HEAD:refs/heads/online
      - id: deploy
        uses: actions/deploy-pages@v5
