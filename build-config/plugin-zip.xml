<!-- A connector's zip: one folder to unpack into plugin.path. The worker brings Kafka and slf4j. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>plugin</id>
  <formats>
    <format>zip</format>
  </formats>
  <baseDirectory>${project.artifactId}</baseDirectory>
  <files>
    <file>
      <source>${keyline.root}/LICENSE</source>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <!-- manifest.json and NOTICE -->
      <directory>${project.basedir}/src/main/zip</directory>
      <outputDirectory/>
      <filtered>true</filtered>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <excludes>
        <exclude>org.apache.kafka:*</exclude>
        <exclude>org.slf4j:*</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
