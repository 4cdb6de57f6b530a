# From the project's root: docker build -f deploy/Dockerfile -t redis-matchmaker:0.3.0 .
FROM python:3.11-slim AS base
ENV PATH=/opt/matchmaker/bin:$PATH PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin matchmaker

FROM base AS build
COPY . /src
RUN python -m venv /opt/matchmaker \
 && /opt/matchmaker/bin/pip install --constraint /src/constraints.txt "/src[http,history]"

# For the monitoring profile. It imports six without requiring it.
FROM build AS rq-dashboard
RUN /opt/matchmaker/bin/pip install --constraint /src/constraints.txt rq-dashboard==0.9.0 six
USER 10001:10001
ENTRYPOINT ["rq-dashboard"]

FROM base AS matchmaker
COPY --from=build /opt/matchmaker /opt/matchmaker
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["matchmaker"]
CMD ["worker"]
