FROM python:3.13-slim

RUN pip install --no-cache-dir uv==0.13.15 && useradd --create-home carryover
WORKDIR /src
COPY pyproject.toml hatch_build.py uv.lock README.md LICENSE ./
COPY src src
RUN UV_PROJECT_ENVIRONMENT=/opt/carryover \
    uv sync --frozen --no-cache --no-dev --no-editable --extra postgres

USER carryover
WORKDIR /home/carryover
ENV PATH=/opt/carryover/bin:$PATH
# The models go into the image, so that a container needs no network but its database.
RUN carryover doctor --fix

EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/healthz')"]
ENTRYPOINT ["carryover"]
CMD ["serve", "--http", "--host", "0.0.0.0"]
