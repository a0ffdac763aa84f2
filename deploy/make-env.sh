#!/bin/sh
# Writes .env with new random secrets. It never replaces one: the database keeps its password.
set -eu
cd "$(dirname "$0")"
if [ -e .env ]; then
  echo "$PWD/.env exists already, and stays as it is." >&2
  exit 1
fi
secret() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
umask 077
cat > .env <<SETTINGS
NOVABERG_ADMIN_KEY=nb_$(secret)
POSTGRES_PASSWORD=$(secret)
VALKEY_PASSWORD=$(secret)
SEARXNG_SECRET=$(secret)
NOVABERG_CONNECTOR=laptop
NOVABERG_TIMEZONE=UTC

# For research on the web:
#COMPOSE_PROFILES=web
#NOVABERG_WEB=true
#NOVABERG_SEARXNG_URL=http://searxng:8080
SETTINGS
echo "Wrote $PWD/.env. It holds the admin key."
