name: mac-artifact-check
description: Tells you before a release ships whether its packages will load on an Apple Silicon Mac
branding:
  icon: check-circle
  color: green

# An input without a default leaves the choice to the config file. See docs/action.md.
inputs:
  artifacts:
    description: >-
      What to check, one per line or separated by commas: lock files, files, folders, globs,
      pkg:pypi/NAME, pkg:maven/GROUP/ARTIFACT, release:TAG, artifact:NAME-GLOB, https:// or s3://.
      Required, unless reports is given.
  reports:
    description: JSON reports from other jobs to merge and deliver, in place of artifacts.
  with:
    description: Packages installed beside the artifacts; used to resolve links, and not judged.
  fetch-dependencies:
    description: If true, look up the packages that your wheels require, and check that they install and have the libraries you link.
  baseline:
    description: An earlier release, lock file or JSON report to compare with, or the word previous.
  partial:
    description: >-
      If true, the files are only part of a release, so a missing arm64 build is no finding.
  expect:
    description: Globs of artifacts that must be there, with arm64 code in them.
  exclude:
    description: Globs of files or folders to leave out of the check.
  min-macos:
    description: The oldest macOS that must work. 15.4 unless set.
  max-macos:
    description: The newest macOS that must work. The newest known unless set.
  python:
    description: The Pythons that a lock file or a wheel's requirements are checked for, such as '3.12'. Those it declares unless set.
  fail-on:
    description: >-
      What fails the step: error (unless set), warning, new (errors that the baseline lacks) or
      never.
  signing:
    description: How apps and programs are meant to be signed. any (unless set), ad-hoc or notarized.
  ignore:
    description: Rules whose findings are set aside.
  config:
    description: The config file. mac-artifact-check.toml, then pyproject.toml, unless set.
  runtime:
    description: >-
      Whether to install and load the artifacts, which runs their code: off (unless set), auto,
      require or host.
  test-command:
    description: A shell command to run once an artifact is installed. Needs runtime.
  runtime-timeout:
    description: Seconds allowed for each process that runs an artifact's code. 300 unless set.
  pypi-url:
    description: A mirror for pkg:pypi/.
  maven-url:
    description: A mirror for pkg:maven/.
  npm-url:
    description: A mirror for pkg:npm/.
  conda-url:
    description: A mirror for pkg:conda/.
  cache-dir:
    description: Where downloads are kept.
  jobs:
    description: The number of worker processes.
  limit:
    description: Changes to the limits on input size, as NAME=VALUE.
  fix-dir:
    description: >-
      A folder to write mended copies of the artifacts to. The verdict and the report are then about
      those. Not with publish-draft.
  library:
    description: With fix-dir, libraries to add to the artifacts that link them and lack them.
  raise-min-macos:
    description: With fix-dir, true allows a wheel's tag to name a later macOS.
  drop-signature:
    description: With fix-dir, true allows the loss of a Developer ID or a jar's signature.
  format:
    description: >-
      The format of output, or else of the log: text, json, markdown, html or sarif.
  output:
    description: Files to write the report to, one per line, each in the format that its suffix names.
  verbose:
    description: If true, the text format shows notes and whole lists.
  comment:
    description: >-
      When to start a pull request comment: problems, always or never. Unless never, an existing
      comment is kept up to date.
    default: problems
  comment-key:
    description: Tells this step's comment, or section of the release notes, from another step's.
    default: default
  pr:
    description: The pull request to comment on. The event's own unless set.
  release:
    description: The tag of a release whose notes get the report. Notes are public.
  publish-draft:
    description: If true, publish that release when the report passes and covers every asset.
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
