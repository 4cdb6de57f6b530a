apiVersion: 1
providers:
  - name: matchmaker
    type: file
    options:
      path: /etc/grafana/dashboards
