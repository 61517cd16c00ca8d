#!/usr/bin/env bash
# Checks `bashy mcp serve` with the official TypeScript client: it lists the
# tools, adds a page and finds it. Needs node, npm and git.
#
# Usage: conformance/mcp/typescript-client.sh PATH-TO-BASHY
set -euo pipefail

if [[ $# -ne 1 || ! -x $1 ]]; then
	echo "usage: $0 PATH-TO-BASHY" >&2
	exit 2
fi
bashy=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cp "$(dirname "$0")/client.mjs" "$scratch"
cd "$scratch"
npm install --prefix . --silent --no-audit --no-fund --ignore-scripts @modelcontextprotocol/sdk@1
mkdir home
git init --quiet repo
HOME=$scratch/home node client.mjs "$bashy" repo
