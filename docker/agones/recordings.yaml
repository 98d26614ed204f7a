# Every pod writes its own file here, so a recording outlives its pod.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: troupe-recordings
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
