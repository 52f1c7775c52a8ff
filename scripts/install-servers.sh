#!/usr/bin/env bash
# Installs into .servers the programs that `npm run test:servers` runs. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ ! -x .servers/env/bin/llama-server ] || [ ! -x .servers/env/bin/redis-server ]; then
  micromamba create --yes --quiet --prefix "$PWD/.servers/env" --channel conda-forge llama.cpp redis-server
fi
