FROM rust:1.95-slim-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock build.rs ./
COPY migrations migrations
COPY src src
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo install --locked --path . --root /out

FROM debian:bookworm-slim
RUN useradd --system --uid 10001 --no-create-home --shell /usr/sbin/nologin assent
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bin/assent /usr/local/bin/
USER 10001
ENV ASSENT_LISTEN=0.0.0.0:7420
ENV ASSENT_LOG_FORMAT=json
EXPOSE 7420
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["assent", "ready", "--url", "http://127.0.0.1:7420"]
ENTRYPOINT ["assent"]
CMD ["serve"]
