# One server with a disk, and no failover. For that, use Sentinel or a managed Redis, and drop this file.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: matchmaker-redis
spec:
  serviceName: matchmaker-redis
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/component: redis }
  template:
    metadata:
      labels: { app.kubernetes.io/component: redis }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: redis
          image: redis:8.2-alpine
          command: [redis-server, /etc/redis/redis.conf, --bind, 0.0.0.0, --requirepass, $(REDISCLI_AUTH)]
          workingDir: /data
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: matchmaker-redis, key: password }
          ports:
            - { name: redis, containerPort: 6379 }
          # Only the port: Redis must not be killed while it loads its data.
          livenessProbe:
            tcpSocket: { port: redis }
          readinessProbe:
            exec: { command: [sh, -c, "redis-cli ping | grep -q PONG"] }
            periodSeconds: 5
            timeoutSeconds: 3
          # Twice the maxmemory of redis.conf.
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/redis }
            - { name: data, mountPath: /data }
      volumes:
        - name: config
          configMap: { name: matchmaker-redis }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: matchmaker-redis
spec:
  clusterIP: None
  selector: { app.kubernetes.io/component: redis }
  ports:
    - { name: redis, port: 6379 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: matchmaker-redis
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: redis }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: matchmaker }
      ports:
        - port: 6379
