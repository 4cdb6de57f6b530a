# The history: one server with a disk, no failover and no backups. For those, use a managed one and drop this file.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: matchmaker-postgres
spec:
  serviceName: matchmaker-postgres
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/component: postgres }
  template:
    metadata:
      labels: { app.kubernetes.io/component: postgres }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 70
        runAsGroup: 70
        fsGroup: 70
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: postgres
          image: postgres:17-alpine
          env:
            - { name: POSTGRES_DB, value: matchmaker }
            # Below the volume's root, since initdb wants an empty folder of its own.
            - { name: PGDATA, value: /var/lib/postgresql/data/history }
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: { name: matchmaker-history, key: password }
          ports:
            - { name: postgres, containerPort: 5432 }
          startupProbe:
            tcpSocket: { port: postgres }
            failureThreshold: 30
          # Only the port: PostgreSQL must not be killed while it recovers.
          livenessProbe:
            tcpSocket: { port: postgres }
          readinessProbe:
            exec: { command: [pg_isready, -h, 127.0.0.1, -U, postgres] }
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: sockets, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: sockets, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: matchmaker-postgres
spec:
  clusterIP: None
  selector: { app.kubernetes.io/component: postgres }
  ports:
    - { name: postgres, port: 5432 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: matchmaker-postgres
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: postgres }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: matchmaker }
      ports:
        - port: 5432
