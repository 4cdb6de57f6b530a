global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: matchmaker
    authorization:
      credentials_file: /run/secrets/read_only_key
    static_configs:
      - targets: ["api:8000"]
  - job_name: matchmaker-workers
    dns_sd_configs:
      - { names: [worker], type: A, port: 9100 }
  - job_name: redis
    static_configs:
      - targets: ["redis-exporter:9121"]
