apiVersion: apps/v1
kind: Deployment
metadata:
  name: matchmaker-api
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: api }
  template:
    metadata:
      labels: { app.kubernetes.io/component: api }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/component: api }
      containers:
        - name: api
          image: redis-matchmaker
          args: [serve, --host, 0.0.0.0, --port, "8000"]
          env:
            - name: MATCHMAKER_REDIS_URL
              valueFrom:
                secretKeyRef: { name: matchmaker-redis, key: url }
            - name: MATCHMAKER_HISTORY_URL
              valueFrom:
                secretKeyRef: { name: matchmaker-history, key: url, optional: true }
          envFrom:
            - secretRef: { name: matchmaker-keys }
          ports:
            - { name: http, containerPort: 8000 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          # Not /readyz: a restart does not bring Redis back.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Keeps serving until the Service has stopped sending requests here.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 500m, memory: 192Mi }
            limits: { cpu: "1", memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: matchmaker-api
spec:
  selector: { app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 8000, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: matchmaker-api
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: matchmaker-api }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: matchmaker-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: api }
