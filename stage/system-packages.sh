#!/bin/sh
# The tests drive tmux, Chromium, go and cargo. Where we may install them, we do; elsewhere those tests say that they
# were skipped.
missing=
for pair in make:make tmux:tmux ps:procps chromium:chromium go:golang-go cargo:cargo git-lfs:git-lfs jq:jq \
    ssh-keygen:openssh-client; do
    command -v "${pair%:*}" >/dev/null || missing="$missing ${pair#*:}"
done
[ -z "$missing" ] && exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    # shellcheck disable=SC2086
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
else
    echo "Not installed:$missing. The tests that need them will be skipped." >&2
fi
