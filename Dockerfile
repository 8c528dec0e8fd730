FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt '/src[local,postgres]' \
    && useradd --uid 1000 --create-home strategist \
    && install -d -o strategist /data

# It writes ./strategist.db and ./benchmark_results, and refuses to start without POC_API_TOKEN or POC_NO_AUTH=1.
USER strategist
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["poc", "serve", "--host", "0.0.0.0", "--port", "8000"]
