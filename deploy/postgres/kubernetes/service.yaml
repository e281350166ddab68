apiVersion: v1
kind: Service
metadata:
  name: cogdiag
spec:
  selector:
    app.kubernetes.io/name: cogdiag
  ports:
    - name: http
      port: 80
      targetPort: http
