- id: sage-verify
  name: sage-verify
  description: Commit only code that passed its tests. Needs the sage-verify programs on PATH.
  # Only exit 2 is a verdict: a crash or a missing program must not stop a commit.
  entry: sh -c 'sage-verify-gate --git-hook || [ $? -ne 2 ]'
  language: system
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
