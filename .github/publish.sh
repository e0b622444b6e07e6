#!/usr/bin/env bash
# Publishes the npm tarballs that `cargo xtask dist` wrote. After a failure, run it again.
set -euo pipefail

usage="usage: publish.sh VERSION FOLDER"
version=${1:?$usage}
cd "${2:?$usage}"
main=opencode-frugal

require() {
  if [[ ! -f $1-$version.tgz ]]; then
    echo "nothing was published: $PWD has no $1-$version.tgz" >&2
    exit 1
  fi
  if [[ $(tar -xOf "$1-$version.tgz" package/package.json) == *'"debugBuild"'* ]]; then
    echo "nothing was published: $1-$version.tgz is a debug build" >&2
    exit 1
  fi
}

# OpenCode never completes a copy that it fetched without its engine, so the engines go first, and all of them.
require "$main"
engines=$(tar -xOf "$main-$version.tgz" package/package.json |
  node --print 'Object.keys(JSON.parse(fs.readFileSync(0)).optionalDependencies).join(" ")')
for name in $engines; do require "$name"; done

tag=latest
if [[ $version == *-* ]]; then tag=next; fi
for name in $engines "$main"; do
  if [[ $(npm view "$name@$version" version 2>/dev/null) == "$version" ]]; then
    echo "$name@$version is already published"
  else
    npm publish "./$name-$version.tgz" --access public --tag "$tag"
  fi
done
