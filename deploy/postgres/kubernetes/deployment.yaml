apiVersion: apps/v1
kind: Deployment
metadata:
  name: cogdiag
spec:
  replicas: 3
  # A new pod has served for this long before an old one is stopped.
  minReadySeconds: 10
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
      # The pause before stopping, the server's own three seconds, and the 20 that requests under way get.
      terminationGracePeriodSeconds: 45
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
          image: cogdiag
          args:
            - serve
            - --addr=:8080
            - --log-format=json
          env:
            - name: COGDIAG_API_KEY
              valueFrom:
                secretKeyRef:
                  name: cogdiag
                  key: api-key
            - name: COGDIAG_STORE
              valueFrom:
                secretKeyRef:
                  name: cogdiag
                  key: store
            - name: XDG_CACHE_HOME
              value: /cache
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          # This one does not ask the database, so an outage there restarts no pod.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          lifecycle:
            # The Service goes on sending requests for a moment after a pod begins to stop.
            preStop:
              sleep: { seconds: 5 }
          resources:
            # There is no limit on the processor, since a training would use it up and hold up requests.
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # The plugins' sockets are here.
            - name: tmp
              mountPath: /tmp
            # What a text provider has answered. A pod that loses it asks again.
            - name: cache
              mountPath: /cache
      volumes:
        - name: cache
          emptyDir: {}
        - name: tmp
          emptyDir: { sizeLimit: 16Mi }
