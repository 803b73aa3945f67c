# Copy to .github/workflows/, and put in the repository that you have scopehooks in.
name: scopehooks
on: pull_request
permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - id: audit
        uses: your-org/scopehooks@main
        with:
          fail-on: violation
      - if: ${{ !cancelled() && steps.audit.outputs.report }}
        uses: actions/upload-artifact@v4
        with:
          name: scopehooks-audit
          path: ${{ steps.audit.outputs.report }}
