# kubectl create -f docker/agones/allocation.yaml -o jsonpath='{.status.metadata.annotations}'
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: troupe
