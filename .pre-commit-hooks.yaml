- id: scopehooks
  name: scopehooks
  description: Keep parallel coding agents out of each other's commits.
  entry: scopehooks framework-entry
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
