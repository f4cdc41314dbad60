name: mac-artifact-check
description: Tells you before a release ships whether its packages will load on an Apple Silicon Mac
branding:
  icon: check-circle
  color: green

# An input without a default leaves the choice to the config file. See docs/action.md.
inputs:
  artifacts:
    description: >-
      What to check, one per line or separated by commas: files, folders, globs, lock files,
      pkg:pypi/NAME, pkg:maven/GROUP/ARTIFACT, release:TAG, artifact:NAME, https:// or s3://.
      Required, unless reports is given.
  reports:
    description: JSON reports from other jobs, to merge and publish as one. Use it in place of artifacts.
  with:
    description: Other packages that users install with yours. Their libraries count as present, and they are not checked themselves.
  fetch-dependencies:
    description: If true, download the packages that your wheels require, and check that they install and have the libraries you link.
  baseline:
    description: An earlier release, lock file or JSON report to compare with. The word previous means the release before this one.
  partial:
    description: If true, the files are only part of a release, so a missing arm64 build is not reported.
  expect:
    description: Globs of file names. Each must match a file that holds arm64 code.
  exclude:
    description: Globs of files or folders to leave out of the check.
  min-macos:
    description: The oldest macOS version that must work, in quotes. The default is 15.4.
  max-macos:
    description: The newest macOS version that must work, in quotes. The default is the newest known.
  python:
    description: The Python versions, such as '3.12', for which a lock file or a wheel's requirements must install. The default is all that it supports.
  fail-on:
    description: >-
      What fails the step: error (the default), warning, new (only errors that the baseline did not
      have) or never.
  signing:
    description: >-
      How your apps and programs are meant to be signed: any (the default), ad-hoc (without an Apple
      certificate) or notarized.
  ignore:
    description: Rules to ignore, such as min-os.
  config:
    description: The config file. The default is mac-artifact-check.toml, or else pyproject.toml.
  runtime:
    description: >-
      Whether to install and load the artifacts too, which runs their code: off (the default), auto
      (on an Apple Silicon runner), require (fail on any other runner) or host (on this runner).
  test-command:
    description: A shell command to run after each artifact is installed. It needs runtime.
  runtime-timeout:
    description: The seconds that each load or test command may take. The default is 300.
  pypi-url:
    description: The Python package index to use in place of the public one.
  maven-url:
    description: The Maven repository to use in place of the public one.
  npm-url:
    description: The npm registry to use in place of the public one.
  conda-url:
    description: The server of conda channels to use in place of the public one.
  cache-dir:
    description: The folder in which downloads are kept.
  jobs:
    description: The number of worker processes. The default is one for each CPU.
  limit:
    description: Other limits on the size of inputs, each as NAME=VALUE.
  fix-dir:
    description: >-
      A folder to write mended copies of the artifacts to. The verdict and the report are then about
      those copies. It cannot be combined with publish-draft.
  library:
    description: With fix-dir, library files to add to the artifacts that need them.
  raise-min-macos:
    description: With fix-dir, true allows a wheel to be renamed so that it needs a later macOS.
  drop-signature:
    description: With fix-dir, true allows a fix that removes a Developer ID signature or a jar's signature.
  format:
    description: >-
      The format of the output file or, without one, of the log: text, json, markdown, html or sarif.
  output:
    description: Files to write the report to, one per line. Each file's suffix sets its format.
  verbose:
    description: If true, the text report also shows notes, and does not shorten lists.
  comment:
    description: >-
      When to comment on the pull request: problems (on a warning or worse), always or never. With
      problems, an earlier comment is still updated once the check passes.
    default: problems
  comment-key:
    description: A name for this step's comment and its part of the release notes. Give each step its own, or they replace each other's.
    default: default
  pr:
    description: The number of the pull request to comment on. The default is the one that started the run.
  release:
    description: The tag of a GitHub release. The report is added to its notes, which are public.
  publish-draft:
    description: If true, publish that draft release when the check passes and included every file in it.
  s3:
    description: Upload the JSON and HTML reports under this s3://BUCKET/PREFIX, and link to them.
  github-token:
    description: The token for comments, releases and workflow artifacts.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail or incomplete.
    value: ${{ steps.check.outputs.verdict }}
  errors:
    description: The number of errors.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.check.outputs.warnings }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.report }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.check.outputs.html }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11 - 3.14"
        update-environment: false

    - id: install
      name: Install
      shell: bash
      env:
        MAC_CHECK_INTERPRETER: ${{ steps.python.outputs.python-path }}
      # In a container or on a self-hosted runner, this Python is not where it was built to be, and
      # finds libpython only through LD_LIBRARY_PATH. Only our own steps get the change.
      run: |
        if [ "$RUNNER_OS" = Linux ]; then
          export LD_LIBRARY_PATH="${MAC_CHECK_INTERPRETER%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        echo "library-path=${LD_LIBRARY_PATH:-}" >> "$GITHUB_OUTPUT"
        "$MAC_CHECK_INTERPRETER" -I "$GITHUB_ACTION_PATH/src/mac_artifact_check/_action/install.py"

    # `exec` leaves no shell behind that holds the token while an artifact's code runs.
    - id: check
      name: Check
      shell: bash
      env:
        MAC_CHECK_INTERPRETER: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        MAC_CHECK_ARTIFACTS: ${{ inputs.artifacts }}
        MAC_CHECK_REPORTS: ${{ inputs.reports }}
        MAC_CHECK_WITH: ${{ inputs.with }}
        MAC_CHECK_FETCH_DEPENDENCIES: ${{ inputs.fetch-dependencies }}
        MAC_CHECK_BASELINE: ${{ inputs.baseline }}
        MAC_CHECK_PARTIAL: ${{ inputs.partial }}
        MAC_CHECK_EXPECT: ${{ inputs.expect }}
        MAC_CHECK_EXCLUDE: ${{ inputs.exclude }}
        MAC_CHECK_MIN_MACOS: ${{ inputs.min-macos }}
        MAC_CHECK_MAX_MACOS: ${{ inputs.max-macos }}
        MAC_CHECK_PYTHON: ${{ inputs.python }}
        MAC_CHECK_FAIL_ON: ${{ inputs.fail-on }}
        MAC_CHECK_SIGNING: ${{ inputs.signing }}
        MAC_CHECK_IGNORE: ${{ inputs.ignore }}
        MAC_CHECK_CONFIG: ${{ inputs.config }}
        MAC_CHECK_RUNTIME: ${{ inputs.runtime }}
        MAC_CHECK_TEST_COMMAND: ${{ inputs.test-command }}
        MAC_CHECK_RUNTIME_TIMEOUT: ${{ inputs.runtime-timeout }}
        MAC_CHECK_PYPI_URL: ${{ inputs.pypi-url }}
        MAC_CHECK_MAVEN_URL: ${{ inputs.maven-url }}
        MAC_CHECK_NPM_URL: ${{ inputs.npm-url }}
        MAC_CHECK_CONDA_URL: ${{ inputs.conda-url }}
        MAC_CHECK_CACHE_DIR: ${{ inputs.cache-dir }}
        MAC_CHECK_JOBS: ${{ inputs.jobs }}
        MAC_CHECK_LIMIT: ${{ inputs.limit }}
        MAC_CHECK_FIX_DIR: ${{ inputs.fix-dir }}
        MAC_CHECK_LIBRARY: ${{ inputs.library }}
        MAC_CHECK_RAISE_MIN_MACOS: ${{ inputs.raise-min-macos }}
        MAC_CHECK_DROP_SIGNATURE: ${{ inputs.drop-signature }}
        MAC_CHECK_FORMAT: ${{ inputs.format }}
        MAC_CHECK_OUTPUT: ${{ inputs.output }}
        MAC_CHECK_VERBOSE: ${{ inputs.verbose }}
        MAC_CHECK_COMMENT: ${{ inputs.comment }}
        MAC_CHECK_COMMENT_KEY: ${{ inputs.comment-key }}
        MAC_CHECK_PR: ${{ inputs.pr }}
        MAC_CHECK_RELEASE: ${{ inputs.release }}
        MAC_CHECK_PUBLISH_DRAFT: ${{ inputs.publish-draft }}
        MAC_CHECK_S3: ${{ inputs.s3 }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
      run: exec "$MAC_CHECK_INTERPRETER" -I -X utf8 -m mac_artifact_check._action check

    - name: Publish
      shell: bash
      env:
        MAC_CHECK_INTERPRETER: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        REPORT: ${{ steps.check.outputs.report }}
        EXIT_CODE: ${{ steps.check.outputs.exit-code }}
        MAC_CHECK_COMMENT: ${{ inputs.comment }}
        MAC_CHECK_COMMENT_KEY: ${{ inputs.comment-key }}
        MAC_CHECK_PR: ${{ inputs.pr }}
        MAC_CHECK_RELEASE: ${{ inputs.release }}
        MAC_CHECK_PUBLISH_DRAFT: ${{ inputs.publish-draft }}
        MAC_CHECK_S3: ${{ inputs.s3 }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
      run: |
        "$MAC_CHECK_INTERPRETER" -I -X utf8 -m mac_artifact_check._action publish "$REPORT" "$EXIT_CODE"
