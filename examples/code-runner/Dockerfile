ARG BASE=python:3.13-slim
FROM $BASE
COPY with-proxy.py /opt/with-proxy.py
ENV HOME=/tmp HTTP_PROXY=http://127.0.0.1:3128 HTTPS_PROXY=http://127.0.0.1:3128
ENTRYPOINT ["python3", "-I", "-S", "/opt/with-proxy.py"]
