apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
images:
  # Name the image that you built from the Dockerfile at the top of the repository. A new tag is a rolling upgrade.
  - name: cogdiag
    newName: registry.example/cogdiag
    newTag: "0.2.0"
