# The context is a folder that holds the package: build/packages, after `tools/dev package`.
FROM debian:12-slim

COPY townsfolk_*.deb /tmp/
# The key that the package makes is removed in the same layer, or all copies of the image would
# share it.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates /tmp/townsfolk_*.deb \
 && rm /etc/townsfolk/town.keys \
 && sed -i '/^key_file:/d' /etc/townsfolk/serve.yaml \
 && rm -rf /var/lib/apt/lists/* /tmp/townsfolk_*.deb \
 && install -d -o townsfolk -g townsfolk /var/lib/townsfolk /var/cache/townsfolk

# These addresses need a key, so give TOWNSFOLK_KEY or TOWNSFOLK_KEY_FILE.
ENV TOWNSFOLK_CONFIG=/etc/townsfolk/serve.yaml
ENV TOWNSFOLK_CACHE=/var/cache/townsfolk
ENV TOWNSFOLK_LISTEN=0.0.0.0:7400
ENV TOWNSFOLK_HTTP=0.0.0.0:7401
ENV TOWNSFOLK_LOG_FORMAT=json

USER townsfolk
VOLUME /var/lib/townsfolk /var/cache/townsfolk
EXPOSE 7400 7401
# The image has no curl.
HEALTHCHECK --start-period=5m CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/7401 && printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3 && head -n 1 <&3 | grep -q ' 200 '"]
ENTRYPOINT ["townsfolk"]
CMD ["serve"]
