# asmlab with all of its tools. By default it runs the tests; docs/install.md shows other uses.
ARG BASE=debian:12-slim
FROM ${BASE} AS tools

WORKDIR /asmlab
ENV PATH=/opt/venv/bin:$PATH LANG=C.UTF-8

# From the slowest to change to the quickest: system packages, Python packages, our source.
COPY scripts/packages scripts/
RUN sh scripts/packages install all && apt-get clean && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml LICENSE ./
COPY harness/__init__.py harness/
COPY editors editors/
RUN mkdir asm examples .devcontainer && touch README.md \
    && python3 -m venv /opt/venv \
    && pip install --no-cache-dir --quiet --disable-pip-version-check --editable '.[dev]' \
    && useradd --create-home --uid 1000 student \
    && chown -R student:student /asmlab

# With a browser, to test the page of `view` too. `make docker` builds this one.
FROM tools AS tests
ENV PLAYWRIGHT_BROWSERS_PATH=/opt/browsers
COPY scripts/browser scripts/
RUN pip install --no-cache-dir --quiet --disable-pip-version-check --editable '.[browser]' \
    && sh scripts/browser python && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --chown=student:student . .
USER student
CMD ["sh", "-c", "deno lint && invoke lint test"]

# The image that students use. It is last, so that it is the default.
FROM tools
COPY --chown=student:student . .
USER student
CMD ["invoke", "lint", "test", "--ignore=tests/view/browser"]
