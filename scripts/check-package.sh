#!/usr/bin/env bash
# Installs the committed package outside the checkout, from a tarball and from a git URL, and uses it as an
# application would. The arguments are the Node programs to run it on; the default is the one on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

versioned() { echo "$1@$(node -p "require('./package.json').devDependencies['$1']")"; }
companions=$(for name in effect openai @anthropic-ai/sdk typescript @types/node; do versioned "$name"; done)
npm pack --silent --pack-destination "$scratch" >/dev/null

for source in "$scratch"/locum-*.tgz "git+file://$root"; do
  cd "$(mktemp -d "$scratch/app-XXXX")"
  echo '{ "type": "module" }' >package.json
  # shellcheck disable=SC2086
  npm install --loglevel=error "$source" $companions >/dev/null
  [ "$(npm ls effect --all --parseable | wc -l)" -eq 1 ] || { echo "More than one copy of effect" >&2; exit 1; }

  cp "$root/test/package/app.ts" .
  npx tsc --strict --skipLibCheck --module nodenext --target es2023 --types node app.ts
  # Errors inside Locum's own declarations count too, which --skipLibCheck would hide.
  if npx tsc --noEmit --strict --module nodenext --target esnext --types node app.ts | grep '^node_modules/locum/'; then
    exit 1
  fi
  npx locum --version >/dev/null
  for node in "${@:-node}"; do
    "$node" app.js
    "$node" node_modules/.bin/locum demo >/dev/null
    echo "Installed from ${source##*/} on Node $("$node" --version): works"
  done
done
