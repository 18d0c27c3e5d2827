# Sourced by the other scripts: makes .venv with the tested Python, and defines `install`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
checkout=$PWD

if ! command -v uv >/dev/null; then
  if [ ! -x .tools/uv/bin/uv ]; then
    # From outside the checkout, where .python-version cannot ask pyenv for a Python it lacks.
    (cd / && python3 -m venv "$checkout/.tools/uv")
    .tools/uv/bin/pip install --quiet uv
  fi
  uv() { "$checkout/.tools/uv/bin/uv" "$@"; }
fi

if [ ! -x .venv/bin/python ]; then
  python=$(<.python-version)
  # conda-forge's Python is built with optimisations. It draws the page a fifth faster than pyenv's.
  if command -v micromamba >/dev/null && micromamba create --quiet --yes --override-channels \
    --channel conda-forge --prefix "$checkout/.tools/python" "python=$python"; then
    python=$checkout/.tools/python/bin/python
  fi
  uv venv --quiet --python "$python" .venv
fi
# Images for containers often set this, and then every process compiles PyTorch and Panel anew.
unset PYTHONDONTWRITEBYTECODE
export VIRTUAL_ENV=$checkout/.venv
export PATH=$VIRTUAL_ENV/bin:$checkout/.tools/node_modules/.bin:$PATH

install() { uv pip install --constraint constraints.txt "$@"; }

install_browser_tools() {
  local missing=()
  type -P chromium-headless-shell >/dev/null || missing+=(chromium-headless-shell)
  command -v firefox-esr >/dev/null || command -v firefox >/dev/null || missing+=(firefox-esr)
  command -v npm >/dev/null || missing+=(nodejs npm)
  if [ ${#missing[@]} -gt 0 ] && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update --quiet=2
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet=2 "${missing[@]}"
  elif [ -z "$(type -P chromium-headless-shell chromium chromium-browser)" ]; then
    playwright install --only-shell chromium
  fi
  command -v npm >/dev/null || { echo "Install Node.js 20 or later, with npm." >&2; exit 1; }
  npm install --silent --prefix .tools --save-exact axe-core@4.14.1 configurable-http-proxy@5.3.0
}
