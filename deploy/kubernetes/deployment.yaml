apiVersion: apps/v1
kind: Deployment
metadata:
  name: cogdiag
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: cogdiag
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cogdiag
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause before stopping, and then the 20 seconds that requests under way get.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: cogdiag
      containers:
        - name: cogdiag
          image: cogdiag-maths
          args:
            - serve
            - --stateless
            - --addr=:8080
            - --load=maths=/models/maths.model
            - --log-format=json
          env:
            - name: COGDIAG_API_KEY
              valueFrom:
                secretKeyRef:
                  name: cogdiag
                  key: api-key
            - name: XDG_CACHE_HOME
              value: /tmp
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          lifecycle:
            # The Service goes on sending requests for a moment after a pod begins to stop.
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # The plugins' sockets are here.
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 16Mi }
