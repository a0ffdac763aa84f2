# From the repository's root: docker build --file deploy/Dockerfile --tag novaberg .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/novaberg \
    && /opt/novaberg/bin/pip install --no-cache-dir --constraint /source/constraints.txt \
        '/source[openai,anthropic,matrix]'

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home novaberg \
    && install --directory --owner novaberg /data /cache
COPY --from=build /opt/novaberg /opt/novaberg
ENV PATH=/opt/novaberg/bin:$PATH NOVABERG_HOME=/data XDG_CACHE_HOME=/cache PYTHONUNBUFFERED=1
USER novaberg
VOLUME /data /cache
EXPOSE 8000
ENTRYPOINT ["novaberg"]
CMD ["up", "--host", "0.0.0.0"]
