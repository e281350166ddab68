apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
images:
  # Name the image that you built from the Dockerfile in this folder.
  - name: cogdiag-maths
    newName: registry.example/cogdiag-maths
    newTag: "1"
