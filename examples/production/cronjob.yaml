# First apply fixtures/kubernetes/rbac.yaml, which has the least rights. Then give it your contract, manifest and baseline:
#   kubectl -n sandboxes create configmap sandproof --from-file=sandproof.yaml --from-file=pod.yaml --from-file=baseline.json
# A pod cannot see the nodes, so that contract is:
#   version: 1
#   sandbox: { command: kubectl --namespace sandboxes apply -f pod.yaml, remote: true }
# Record the baseline on any machine that is no node and has those rights:
#   sandproof run --suite quick --no-jobs; sandproof accept reports/report.json --baseline baseline.json
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sandproof
  namespace: sandboxes
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sandproof
  namespace: sandboxes
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 900
  jobTemplate:
    spec:
      # A run that fails has given its answer.
      backoffLimit: 0
      activeDeadlineSeconds: 1200
      template:
        spec:
          serviceAccountName: sandproof
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            runAsGroup: 65534
            fsGroup: 65534
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: sandproof
              image: sandproof # the one that you built from the Containerfile
              imagePullPolicy: IfNotPresent
              command: [sandproof-watch]
              workingDir: /etc/sandproof
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              resources:
                requests: { cpu: 100m, memory: 256Mi }
                limits: { memory: 768Mi }
              volumeMounts:
                - { name: contract, mountPath: /etc/sandproof, readOnly: true }
                - { name: state, mountPath: /var/lib/sandproof }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - { name: contract, configMap: { name: sandproof } }
            - { name: state, persistentVolumeClaim: { claimName: sandproof } }
            - { name: tmp, emptyDir: {} }
