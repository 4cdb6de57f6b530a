apiVersion: apps/v1
kind: Deployment
metadata:
  name: matchmaker-worker
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/component: worker }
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
            matchLabels: { app.kubernetes.io/component: worker }
      terminationGracePeriodSeconds: 30
      containers:
        - name: worker
          image: redis-matchmaker
          args: [worker, --alive-file, /tmp/alive, --metrics-host, 0.0.0.0, --metrics-port, "9100"]
          ports:
            - { name: metrics, containerPort: 9100 }
          env:
            - name: MATCHMAKER_REDIS_URL
              valueFrom:
                secretKeyRef: { name: matchmaker-redis, key: url }
            - name: MATCHMAKER_HISTORY_URL
              valueFrom:
                secretKeyRef: { name: matchmaker-history, key: url, optional: true }
          # With [delivery]: MATCHMAKER_GAME_SERVER and MATCHMAKER_WEBHOOK_SECRET.
          envFrom:
            - secretRef: { name: matchmaker-delivery, optional: true }
          startupProbe:
            exec: &alive { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            exec: *alive
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { cpu: "1", memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: matchmaker-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: matchmaker-worker }
  minReplicas: 2
  maxReplicas: 8
  # Not by queue depth: tickets mostly wait for a partner, and more workers bring none.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: matchmaker-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: worker }
