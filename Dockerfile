# Any Debian-based image with Python 3.11 or newer and its venv module.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
COPY . /source
RUN python3 -m venv /opt/superagent \
    && /opt/superagent/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[acp]'

FROM ${BASE} AS system
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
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
VOLUME /var/lib/superagent

FROM system AS service
COPY --from=build /opt/superagent /opt/superagent
USER superagent
EXPOSE 8000
CMD ["superagent", "web", "--host", "0.0.0.0"]

FROM system AS executor
ARG EXECUTOR_PACKAGES=""
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap build-essential curl nodejs npm ripgrep \
        chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji ${EXECUTOR_PACKAGES} \
    && rm -rf /var/lib/apt/lists/*
# Install other toolchains here, under /usr, which the sandbox sees. Above the COPY, an upgrade does not repeat them.
COPY --from=build /opt/superagent /opt/superagent
ENV PYTHONMALLOC=malloc
USER superagent
CMD ["superagent", "executor"]
