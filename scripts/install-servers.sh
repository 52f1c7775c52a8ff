#!/usr/bin/env bash
# Installs into .servers the programs that `npm run test:servers` runs. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ ! -x .servers/env/bin/llama-server ] || [ ! -x .servers/env/bin/redis-server ]; then
  micromamba create --yes --quiet --prefix "$PWD/.servers/env" --channel conda-forge llama.cpp redis-server
fi

[ -d .servers/clis/node_modules ] ||
  npm install --prefix .servers/clis --loglevel=error --save-exact @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
