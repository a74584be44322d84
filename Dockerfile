# Any image of Debian 13 or later. Debian's Python is used unless the image has one of its own.
ARG BASE=debian:trixie-slim
# Debian's own Node is past its end of life, so Node is taken from its makers' image.
ARG NODE=node:24-trixie-slim

FROM ${NODE} AS node

FROM ${BASE} AS system
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the directory that it is mounted on.
RUN useradd --uid 10001 --user-group --create-home superagent \
    && install -d -o superagent -g superagent -m 700 /var/lib/superagent /var/lib/superagent/work
# MALLOC_ARENA_MAX here and PYTHONMALLOC below keep idle memory low. superagent/cli/roles/all_roles.py says how.
ENV PATH=/opt/superagent/bin:$PATH \
    MALLOC_ARENA_MAX=1 \
    PYTHONUNBUFFERED=1 \
    SUPERAGENT_HOME=/var/lib/superagent
WORKDIR /home/superagent

FROM system AS build
COPY . /source
# The secret `ca` is a company's own certificate authority, if there is one. It stays out of the image.
RUN --mount=type=secret,id=ca \
    { cat /etc/ssl/certs/ca-certificates.crt; cat /run/secrets/ca 2>/dev/null || true; } >/tmp/trusted.pem \
    && python3 -m venv /opt/superagent \
    && PIP_CERT=/tmp/trusted.pem /opt/superagent/bin/pip install --no-cache-dir \
        --constraint /source/constraints.txt '/source[acp]'

FROM system AS service
COPY --from=build /opt/superagent /opt/superagent
USER superagent
EXPOSE 8000
CMD ["superagent", "web", "--host", "0.0.0.0"]

FROM system AS executor
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        bubblewrap build-essential curl git-lfs pkgconf python-is-python3 python3-dev python3-pip ripgrep \
        chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/include/node /usr/local/include/node
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN --mount=type=secret,id=ca \
    ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
    && ln -s ../lib/node_modules/npm/bin/npx-cli.js /usr/local/bin/npx \
    && NODE_EXTRA_CA_CERTS=/run/secrets/ca npm install --global --cache /tmp/npm pnpm@10 yarn@1 \
    && rm -rf /tmp/*
ARG EXECUTOR_PACKAGES=""
# Java does not install without a directory for its manual pages, which a slim image may lack.
RUN if [ -n "${EXECUTOR_PACKAGES}" ]; then \
        mkdir -p /usr/share/man/man1 \
        && apt-get update \
        && apt-get install -y --no-install-recommends ${EXECUTOR_PACKAGES} \
        && rm -rf /var/lib/apt/lists/*; \
    fi
# Install other toolchains here, under /usr, which the sandbox sees. Above the COPY, an upgrade does not repeat them.
COPY --from=build /opt/superagent /opt/superagent
ENV PYTHONMALLOC=malloc
USER superagent
CMD ["superagent", "executor"]
