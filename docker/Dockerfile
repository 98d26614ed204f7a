# From the repository's root: docker build -f docker/Dockerfile -t troupe .
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
COPY . /source
WORKDIR /source
RUN scripts/package deb

FROM ${BASE}
RUN --mount=from=build,source=/source/build,target=/built \
    apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /built/troupe_*.deb \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner=1000 --group=1000 /data
COPY --chmod=755 docker/healthcheck /usr/local/bin/healthcheck
ENV HOME=/data XDG_STATE_HOME=/data/state
# By number, which needs no account: some base images have a user 1000, and some have none.
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 7420/tcp
HEALTHCHECK --interval=10s --timeout=3s CMD ["healthcheck"]
ENTRYPOINT ["troupe"]
CMD ["serve", "/usr/share/troupe/worlds/tower", "--listen", "0.0.0.0:7420", "--public", "localhost"]
