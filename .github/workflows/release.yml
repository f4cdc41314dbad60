name: Release

on:
  release:
    types: [released]

permissions: {}

concurrency: release

jobs:
  move-major-tag:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    environment: release # holds the optional RELEASE_TOKEN
    permissions:
      contents: write # to move the tag
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Point v1 at the highest v1.x.y
        env:
          # GitHub can refuse to move a tag across a change to .github/workflows unless the token
          # may write workflows, which github.token never may.
          GH_TOKEN: ${{ secrets.RELEASE_TOKEN || github.token }}
          TAG: ${{ github.event.release.tag_name }}
        run: |
          if ! grep -qxF "__version__ = \"${TAG#v}\"" src/mac_artifact_check/__init__.py; then
            echo "::error::The tag is not the package's version."
            exit 1
          fi
          major=${TAG%%.*}
          refused() {
            echo "::error::GitHub refused to move $major. Give the release environment a RELEASE_TOKEN" \
              "that may write contents and workflows, or run: git push --force origin $GITHUB_SHA:refs/tags/$major"
            exit 1
          }
          highest=$(git tag --list --sort=version:refname | grep -xE "$major\.[0-9]+\.[0-9]+" | tail -n 1)
          if [ "$TAG" != "$highest" ]; then
            echo "$major stays at $highest."
          elif git show-ref --quiet --verify "refs/tags/$major"; then
            gh api --method PATCH "repos/$GITHUB_REPOSITORY/git/refs/tags/$major" -f sha="$GITHUB_SHA" -F force=true || refused
          else
            gh api "repos/$GITHUB_REPOSITORY/git/refs" -f ref="refs/tags/$major" -f sha="$GITHUB_SHA" || refused
          fi
