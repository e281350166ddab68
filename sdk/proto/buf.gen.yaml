version: v2
inputs:
  - directory: sdk/proto
plugins:
  - local: protoc-gen-go
    out: .
    opt: module=cogdiag
  - local: protoc-gen-go-grpc
    out: .
    opt: module=cogdiag
