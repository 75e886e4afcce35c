# One image for all roles: `serve` runs them together, `serve --only web|worker|beat` one. BASE is Debian 12 or later.
ARG BASE=debian:12-slim
FROM ${BASE}

# Debian's python3-ldap spares the ldap extra a compiler.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates libldap-common openssh-client python3-ldap python3-venv tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home jobexplain \
    && install -d -o jobexplain -g jobexplain -m 700 /var/lib/jobexplain \
    && python3 -m venv --system-site-packages /opt/jobexplain
ENV PATH=/opt/jobexplain/bin:$PATH

COPY . /usr/src/jobexplain
RUN pip install --no-cache-dir '/usr/src/jobexplain[postgres,ldap]'

ENV JOBEXPLAIN_DATA_DIR=/var/lib/jobexplain JOBEXPLAIN_BIND=0.0.0.0 LANG=C.UTF-8
USER 10001
WORKDIR /var/lib/jobexplain
VOLUME /var/lib/jobexplain
EXPOSE 8000

# /healthz answers 200 when the database and a worker do. Not urlopen, which would follow http_proxy.
HEALTHCHECK --interval=30s --timeout=15s --start-period=60s CMD ["python3", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]

ENTRYPOINT ["jobexplain"]
CMD ["serve"]
