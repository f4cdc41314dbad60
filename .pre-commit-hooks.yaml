- id: mac-artifact-check
  name: native files load on Apple Silicon
  description: Checks the wheels, jars and Mac libraries that are committed to the repository.
  language: python
  # A commit holds only some of a release's files, so a missing arm64 build is not reported.
  entry: mac-artifact-check check --partial
  files: \.(whl|jar|war|conda|dylib|jnilib|node)$
  require_serial: true
