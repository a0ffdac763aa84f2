#!/usr/bin/env bash
# Copies the console's libraries into static/vendor, unchanged. Only this needs Node.
set -euo pipefail
vendor="$(cd "$(dirname "$0")" && pwd)/static/vendor"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
packages=(preact@10.29.8 htm@3.1.1 marked@18.4.2 dompurify@3.5.1 chart.js@4.6.3 @kurkle/color@0.6.6 cytoscape@3.35.1)
npm install --silent --ignore-scripts --prefix "$work" "${packages[@]}"
cd "$work/node_modules"
rm -rf "$vendor" && mkdir -p "$vendor/licences"
cp preact/dist/preact.umd.js preact/hooks/dist/hooks.umd.js htm/dist/htm.umd.js marked/lib/marked.esm.js \
  dompurify/dist/purify.min.js chart.js/dist/chart.umd.min.js cytoscape/dist/cytoscape.esm.min.mjs "$vendor"
for package in "${packages[@]}"; do
  cat "${package%@*}"/LICENSE* > "$vendor/licences/$(tr / - <<< "${package#@}").txt"
done
