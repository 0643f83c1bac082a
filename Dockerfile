FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/signaldesk \
 && /opt/signaldesk/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/signaldesk /opt/signaldesk
ENV PATH=/opt/signaldesk/bin:$PATH SIGNALDESK_HOME=/data PYTHONUNBUFFERED=1
# A new volume takes the owner of the folder that it is mounted on, and is root's if there is none.
RUN useradd --uid 10001 --create-home signaldesk \
 && mkdir -p /data/configs /data/outputs/prompts \
 && chown -R signaldesk: /data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8790
# Not urllib, which would send it to HTTP_PROXY.
HEALTHCHECK --interval=30s --timeout=15s --start-period=60s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8790); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["signaldesk"]
CMD ["serve", "--host", "0.0.0.0"]
