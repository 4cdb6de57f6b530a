# kubectl apply -k deploy, once the Secrets of docs/deployment.md exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: matchmaker
labels:
  - pairs: { app.kubernetes.io/name: matchmaker }
    includeSelectors: true
resources:
  - kubernetes/redis.yaml
  - kubernetes/postgres.yaml
  - kubernetes/apply.yaml
  - kubernetes/worker.yaml
  - kubernetes/api.yaml
configMapGenerator:
  - name: matchmaker-config
    files: [matchmaker.toml]
  - name: matchmaker-redis
    files: [redis.conf]
# Add newName, for the place that you pushed the image to.
images:
  - name: redis-matchmaker
    newTag: 0.3.0
