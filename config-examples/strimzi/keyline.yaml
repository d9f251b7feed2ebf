# Workers, a source and a sink, for a Strimzi that serves the v1 API. First:
#   kubectl create secret generic keyline --from-file=ibmi --from-file=mssql
#   kubectl create configmap keyline-metrics --from-file=../prometheus/jmx-exporter.yml
# The connectors find Kafka in the workers' own properties, so they need no kafka.* settings.
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: keyline
  annotations: {strimzi.io/use-connector-resources: "true"}
spec:
  replicas: 1
  bootstrapServers: my-cluster-kafka-bootstrap:9092
  groupId: keyline
  configStorageTopic: keyline-connect-configs
  offsetStorageTopic: keyline-connect-offsets
  statusStorageTopic: keyline-connect-status
  config:
    config.providers: env
    config.providers.env.class: org.apache.kafka.common.config.provider.EnvVarConfigProvider
  build:
    output: {type: docker, image: registry.example.com/keyline-connect:1}
    plugins:
      - name: keyline-db2i
        artifacts: [{type: zip, url: "https://files.example.com/keyline-db2i-source-connector.zip"}]
      - name: keyline-mssql
        artifacts: [{type: zip, url: "https://files.example.com/keyline-mssql-sink-connector.zip"}]
  metricsConfig:
    type: jmxPrometheusExporter
    valueFrom: {configMapKeyRef: {name: keyline-metrics, key: jmx-exporter.yml}}
  template:
    pod:
      # Large transactions spill to /tmp, for which Strimzi gives only a few megabytes by default.
      tmpDirSizeLimit: 1Gi
    connectContainer:
      env:
        - {name: IBMI_PASSWORD, valueFrom: {secretKeyRef: {name: keyline, key: ibmi}}}
        - {name: MSSQL_PASSWORD, valueFrom: {secretKeyRef: {name: keyline, key: mssql}}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: ibmi-source
  labels: {strimzi.io/cluster: keyline}
spec:
  class: io.keyline.db2i.Db2iSourceConnector
  tasksMax: 1
  config:
    connection.host: "ibmi.example.com"
    connection.user: "KEYLINE"
    connection.password: "${env:IBMI_PASSWORD}"
    topic.prefix: "erp"
    tables: "ERP.*"
    key.converter: "org.apache.kafka.connect.json.JsonConverter"
    key.converter.schemas.enable: "true"
    value.converter: "org.apache.kafka.connect.json.JsonConverter"
    value.converter.schemas.enable: "true"
    header.converter: "org.apache.kafka.connect.storage.StringConverter"
    topic.creation.default.partitions: "1"
    topic.creation.default.replication.factor: "-1"
    topic.creation.default.cleanup.policy: "compact"
    topic.creation.default.delete.retention.ms: "604800000"
    topic.creation.default.min.compaction.lag.ms: "259200000"
    topic.creation.groups: "control"
    topic.creation.control.include: ".*[.]keyline"
    topic.creation.control.min.compaction.lag.ms: "3600000"
    topic.creation.control.segment.ms: "3600000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: mssql-sink
  labels: {strimzi.io/cluster: keyline}
spec:
  class: io.keyline.mssql.SqlServerSinkConnector
  tasksMax: 1
  config:
    connection.url: "jdbc:sqlserver://sqlserver.example.com:1433;databaseName=warehouse"
    connection.user: "keyline"
    connection.password: "${env:MSSQL_PASSWORD}"
    topics.regex: "erp[.].*"
    key.converter: "org.apache.kafka.connect.json.JsonConverter"
    key.converter.schemas.enable: "true"
    value.converter: "org.apache.kafka.connect.json.JsonConverter"
    value.converter.schemas.enable: "true"
    header.converter: "org.apache.kafka.connect.storage.StringConverter"
    consumer.override.isolation.level: "read_committed"
    consumer.override.metadata.max.age.ms: "2000"
    consumer.override.fetch.max.wait.ms: "20"
