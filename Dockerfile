# The command line, for CI systems other than GitHub Actions:
#   docker build -t mac-artifact-check .
#   docker run --rm -v "$PWD:/work" -w /work mac-artifact-check check dist/
ARG BASE=python:3.13-slim
FROM ${BASE}

COPY . /tmp/source
RUN python3 -m venv /opt/mac-artifact-check \
    && /opt/mac-artifact-check/bin/pip install --no-cache-dir /tmp/source \
    && ln -s /opt/mac-artifact-check/bin/mac-artifact-check /usr/local/bin/ \
    && rm -r /tmp/source

# It stays root, with no WORKDIR, since CI systems mount their workspace under any owner and path.
ENTRYPOINT ["mac-artifact-check"]
CMD ["--help"]
