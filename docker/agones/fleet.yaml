# First make the host's key:
#   openssl rand -hex 16 | kubectl create secret generic troupe-host --from-file=key=/dev/stdin
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: troupe
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 7420
          protocol: TCP # Agones assumes UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "7420"
        spec:
          terminationGracePeriodSeconds: 30
          securityContext:
            runAsNonRoot: true
            fsGroup: 1000
          containers:
            - name: troupe
              image: troupe:0.1.0 # push the image to your own registry, and name it here
              args:
                - serve
                - /usr/share/troupe/worlds/tower
                - --listen=0.0.0.0:7420
                - --db=/data/$(POD_NAME).db
                - --threads=2
                - --idle-exit=300
                - --host-key-file=/secrets/key
              env:
                # The keys of the links stay in the pod, away from the shared recordings.
                - {name: XDG_STATE_HOME, value: /state}
                - name: POD_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
              resources:
                requests: {cpu: 250m, memory: 128Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: recordings, mountPath: /data}
                - {name: state, mountPath: /state}
                - {name: host-key, mountPath: /secrets, readOnly: true}
          volumes:
            - {name: state, emptyDir: {}}
            - {name: host-key, secret: {secretName: troupe-host}}
            - name: recordings
              persistentVolumeClaim:
                claimName: troupe-recordings
