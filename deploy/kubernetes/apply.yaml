# Applies matchmaker.toml. A Job cannot be changed, so this one removes itself to make way for the next.
apiVersion: batch/v1
kind: Job
metadata:
  name: matchmaker-apply
spec:
  ttlSecondsAfterFinished: 300
  backoffLimit: 8
  template:
    metadata:
      labels: { app.kubernetes.io/component: apply }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: apply
          image: redis-matchmaker
          args: [apply, /etc/matchmaker/matchmaker.toml]
          env:
            - name: MATCHMAKER_REDIS_URL
              valueFrom:
                secretKeyRef: { name: matchmaker-redis, key: url }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { cpu: "1", memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/matchmaker }
      volumes:
        - name: config
          configMap: { name: matchmaker-config }
